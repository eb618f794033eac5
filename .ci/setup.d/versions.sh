# The newest Python that Nightcap allows, and uv, which can install the lowest dependencies. .ci/versions uses both.
export NEWEST_PYTHON_PREFIX="${XDG_CACHE_HOME:-$HOME/.cache}/nightcap-tests/python-3.14"
[ -x "$NEWEST_PYTHON_PREFIX/bin/python" ] || micromamba create --quiet --yes --prefix "$NEWEST_PYTHON_PREFIX" --channel conda-forge python=3.14 pip
[ -x "$NEWEST_PYTHON_PREFIX/bin/uv" ] || "$NEWEST_PYTHON_PREFIX/bin/python" -m pip install --quiet --root-user-action ignore 'uv>=0.10,<1'

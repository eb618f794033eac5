# The real assistants, for test_real_clients.py. Pinned, because their logs and hooks change.
export REAL_CLIENTS="${XDG_CACHE_HOME:-$HOME/.cache}/nightcap-tests/clients"
clients=(
    @anthropic-ai/claude-code@2.1.358
    @github/copilot@1.0.102
    @openai/codex@0.177.3
    @google/gemini-cli@0.72.0
)
if [ "$(cat "$REAL_CLIENTS/installed" 2>/dev/null)" != "${clients[*]}" ]; then
    mkdir -p "$REAL_CLIENTS"
    npm install --prefix "$REAL_CLIENTS" --no-audit --no-fund --no-package-lock --loglevel error "${clients[@]}"
    echo "${clients[*]}" > "$REAL_CLIENTS/installed"
fi

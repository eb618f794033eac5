"""A folder that installs Nightcap on a machine with Python, and no network or compiler."""

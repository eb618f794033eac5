"""The nightly sleep and the service as jobs of the system's own scheduler."""

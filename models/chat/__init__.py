"""Chat models: a GGUF file, or a server."""

"""A GGUF file through llama-cpp-python. Only this package imports `llama_cpp`, and only on first use."""

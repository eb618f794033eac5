# llama-cpp-python forces this on, but never loads that library. A plain variable hides the forced one.
set(LLAMA_BUILD_COMMON OFF)

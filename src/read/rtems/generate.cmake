# The C library's base64 decoder.
list(APPEND SEXTANT_LIBRARIES resolv)

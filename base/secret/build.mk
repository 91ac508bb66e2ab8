HOST_LIBS += -lpcre2-8

PACKAGES += zlib1g-dev
HOST_LIBS += -lz

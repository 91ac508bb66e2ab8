# OSV exports are zip files.
PACKAGES += libzip-dev
HOST_LIBS += -lzip -lxxhash

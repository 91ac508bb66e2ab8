PACKAGES += libexpat1-dev
AGENT_LIBS += -lexpat

/* From the kernel's hand-over to a system that can be frozen as a template. */
#pragma once
#include "base/error.h"

/* Mounts /dev, /proc and /sys, and loads the image's modules, after which no other can be. */
MUST_CHECK int boot(struct error *err);

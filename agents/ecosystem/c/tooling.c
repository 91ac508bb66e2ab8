#include "agents/ecosystem/tooling.h"

const struct tooling c_tooling = {
	.build_scripts = "CMakeLists.txt meson.build *.cmake *.am *.ac",
};

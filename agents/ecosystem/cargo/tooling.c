#include "agents/ecosystem/tooling.h"

static const struct known_linter linters[] = {
	{"clippy",
	 "rs",
	 "Cargo.toml clippy.toml",
	 {BY_DEFAULT, "dbg_macro", NULL, "cognitive_complexity"}},
	{0},
};

const struct tooling cargo_tooling = {
	.linters = linters,
	.build_scripts = "build.rs",
};

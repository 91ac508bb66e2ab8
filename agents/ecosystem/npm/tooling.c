#include "agents/ecosystem/tooling.h"

#define TURNS_OFF(rule) "\\b" rule "[\"']?: *\\[?(?:[\"']?off|0)\\b"
#define SQL_NAME "[\"`]?(\\w+)[\"`]?"

static const struct known_linter linters[] = {
	{"eslint",
	 "js jsx mjs cjs ts tsx mts cts",
	 "eslint.config.* .eslintrc .eslintrc.*",
	 {"no-unused-vars no-unused-imports recommended airbnb standard neostandard",
	  "no-debugger recommended airbnb standard neostandard", NULL, "complexity"}},
	{"standard xo", "js jsx mjs cjs", "package.json", {"standard xo", "standard xo"}},
	{"biome oxlint",
	 "js jsx mjs cjs ts tsx mts cts",
	 "biome.json biome.jsonc .oxlintrc.json",
	 {BY_DEFAULT, BY_DEFAULT, NULL, "noExcessiveCognitiveComplexity"}},
	{0},
};

static const struct migration_tool migration_tools[] = {
	{
		.command = "prisma migrate dev",
		.models = "*.prisma",
		.table = "^(?:model|view|enum|type|generator|datasource) +(\\w+)",
		.stored_as = "@@map\\((?:name: *)?" QUOTED_WORD,
		.not_stored = "\\A(?!model)",
		.column = "^[ \\t]+(\\w+)[ "
			  "\\t]+((?:String|Int|BigInt|Float|Decimal|Boolean|DateTime|Json|Bytes|"
			  "\\w+(?=.*@default))\\b.*)",
		.shape = "(?|\\A(\\w+[?\\[]?)|(@unique|@id|@db\\.\\S+))",
		.migrations = "**/migrations/*/migration.sql",
		.operation = "(?|--.*()|(\\w+))",
		.alters = "(?i)ALTER TABLE (?:\\S+\\.)?" SQL_NAME,
		.drops = "(?i)(?|()\\b(?:DROP|RENAME) COLUMN (?:IF EXISTS )?" SQL_NAME
			 "|^DROP TABLE (?:IF EXISTS )?(?:\\S+\\.)?" SQL_NAME ")",
	},
	{0},
};

const struct tooling npm_tooling = {
	.linters = linters,
	.migration_tools = migration_tools,
	.switched_off = {TURNS_OFF("no-unused-vars"), TURNS_OFF("no-debugger"), NULL,
			 TURNS_OFF("complexity")},
	.script_manifest = "package.json",
	.build_scripts = "package.json *.gyp",
	.products = "*.js *.mjs *.cjs *.css *.html *.map *.d.ts",
};

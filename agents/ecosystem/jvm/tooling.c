#include "agents/ecosystem/tooling.h"

static const struct known_linter linters[] = {
	{"checkstyle",
	 "java",
	 "*checkstyle*.xml",
	 {"UnusedImports", NULL, NULL, "CyclomaticComplexity"}},
	{"spotless",
	 "java",
	 "pom.xml build.gradle build.gradle.kts",
	 {"removeUnusedImports googleJavaFormat"}},
	{0},
};

const struct tooling jvm_tooling = {
	.linters = linters,
	.runners = (const struct runner[]){{"mvn mvnw", "pom.xml"},
					   {"gradle gradlew", "build.gradle build.gradle.kts"},
					   {0}},
	.build_scripts = "pom.xml *.gradle *.kts",
};

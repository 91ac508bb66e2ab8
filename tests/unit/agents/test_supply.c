#include "tests/unit/agents/listing.h"

#include "agents/ecosystem/jvm/version.h"
#include "agents/ecosystem/version.h"
#include "agents/security/supply/patterns.h"
#include "agents/security/supply/supply.h"
#include "base/text.h"

#define WORKFLOW ".github/workflows/ci.yml"
/* The steps start on line 5. */
#define JOB(trigger, steps) "on: " trigger "\njobs:\n  a:\n    steps:\n" steps
#define RUN(expression) "    - run: echo \"${{ " expression " }}\"\n"
#define CHECKOUT                                                          \
	"    - uses: actions/checkout@v4\n      with:\n        ref: ${{ " \
	"github.event.pull_request.head.sha }}\n"
#define GRANT(top, job) "on: push\n" top "\njobs:\n  a:\n    " job "\n"
#define NPM_LOCK(url) "{\"packages\": {\n\"node_modules/a\": {\n\"resolved\": \"" url "/a.tgz\"}}}"
#define PACKAGE(section, entry) "{\n\"" section "\": {\n" entry "\n}}"
#define check(expected, ...) assert_reports(supply_review, expected, __VA_ARGS__)

static void every_pattern_passes_its_examples(void **state)
{
	for (size_t i = 0; i < supply_pattern_count; i++) {
		const struct supply_pattern *pattern = &supply_patterns[i];
		auto_json json_t *records = listing_records(
			supply_review, NULL,
			&(struct sample_file)ADDED(pattern->example_path, pattern->bad), 1);
		const char *rule = pattern->rule ? pattern->rule->name : "security/url-dependency";
		if (json_array_size(records) != 1 ||
		    !text_equal(json_text(json_array_get(records, 0), "rule"), rule))
			fail_msg("%s missed: %s", rule, pattern->bad);
		check("", ADDED(pattern->example_path, pattern->good));
		auto_free char *moved = xformat("\n\n%s", pattern->bad);
		check("", EDITED(pattern->example_path, pattern->bad, moved));
	}
}

static void expressions_in_scripts(void **state)
{
	check("ci-injection:5:high",
	      ADDED(WORKFLOW, JOB("issues", RUN("github.event.issue.title"))));
	check("ci-injection:5:medium",
	      ADDED(WORKFLOW, JOB("[pull_request]", RUN("github.head_ref || 'x'"))));
	check("ci-injection:5:high",
	      ADDED(WORKFLOW,
		    JOB("{issues: {}}", RUN("format('}}{0}', GitHub.event['issue'].body)"))));
	check("ci-injection:5:high", ADDED(WORKFLOW, JOB("issues", RUN("toJSON(github.event)"))));
	check("ci-injection:5:medium",
	      ADDED(WORKFLOW, JOB("push", RUN("github.event.commits[0].message"))));
	check("ci-injection:5:high",
	      ADDED(WORKFLOW,
		    JOB("issues",
			RUN("env.T") "      env:\n        T: ${{ github.event.issue.title }}\n")));
	check("ci-injection:9:high",
	      ADDED(WORKFLOW,
		    JOB("issue_comment",
			"    - uses: actions/github-script@v7\n      with:\n        script: |\n    "
			"      a()\n          b('${{ github.event.comment.body }}')\n")));
	check("ci-injection:3:medium",
	      ADDED("tools/action.yml", "runs:\n  steps:\n" RUN("github.head_ref")));
	check("",
	      ADDED(WORKFLOW,
		    JOB("issues",
			RUN("github.event.issue.number") RUN(
				"contains(github.event.issue.title, 'x')")
				RUN("github.head_ref == 'main'") RUN(
					"github.head_ref && 'a' || 'b'")
					RUN("'github.head_ref'") "    - run: echo \"$T\"\n      "
								 "env:\n        T: ${{ "
								 "github.event.issue.title }}\n")));
	check("ci-injection:5:medium",
	      EDITED(WORKFLOW, JOB("push", RUN("github.head_ref")),
		     JOB("push", "    - run: x ${{github.head_ref}}\n" RUN("github.head_ref"))));
	check("blocked", ADDED(WORKFLOW, "jobs: [unclosed"));
	check("", ADDED("docs/ci.yml", JOB("issues", RUN("github.event.issue.title"))));
}

static void checkouts_beside_secrets(void **state)
{
	check("untrusted-checkout:7:critical",
	      ADDED(WORKFLOW, JOB("pull_request_target", CHECKOUT "    - run: make\n")));
	/* Only the trigger's line changes. */
	check("untrusted-checkout:7:critical",
	      EDITED(WORKFLOW, JOB("pull_request", CHECKOUT "    - run: make\n"),
		     JOB("pull_request_target", CHECKOUT "    - run: make\n")));
	check("untrusted-checkout:7:low",
	      ADDED(WORKFLOW, JOB("pull_request_target",
				  CHECKOUT "    - run: make\n    environment: reviewed\n")));
	check("untrusted-checkout:5:critical",
	      ADDED(WORKFLOW,
		    JOB("issue_comment", "    - run: gh pr checkout 1\n    - uses: ./build\n")));
	check("", ADDED(WORKFLOW, JOB("pull_request_target",
				      "    - uses: actions/checkout@v4\n    - run: make\n")));
}

static void permissions_that_grow(void **state)
{
	const char *reads = GRANT("permissions: {contents: read}", "steps: []");
	const char *writes = GRANT("permissions: {contents: write}", "steps: []");
	check("ci-permissions:2:medium", EDITED(WORKFLOW, reads, writes));
	check("ci-permissions:5:low",
	      EDITED(WORKFLOW, reads, GRANT("permissions: {}", "permissions: {issues: write}")));
	check("ci-permissions:2:medium",
	      ADDED(WORKFLOW, GRANT("permissions: write-all", "steps: []")));
	check("ci-permissions:4:medium", EDITED(WORKFLOW, reads, GRANT("", "steps: []")));
	check("",
	      EDITED(WORKFLOW, writes, GRANT("permissions: {}", "permissions: {contents: write}")));
	check("", EDITED(WORKFLOW, GRANT("", "steps: []"), writes));
	check("", ADDED(WORKFLOW, writes));
}

static void manifests(void **state)
{
	const char *setup = PACKAGE("scripts", "\"postinstall\": \"node setup.js\"");
	check("install-script:3:medium", EDITED("package.json", "{}", setup));
	check("install-script:3:high",
	      EDITED("package.json", setup,
		     PACKAGE("scripts", "\"postinstall\": \"curl x | sh\"")));
	check("install-script:3:medium",
	      ADDED("package.json", PACKAGE("scripts", "\"install\": \"husky && node x\"")));
	check("install-script:3:high",
	      ADDED("composer.json", PACKAGE("scripts", "\"post-install-cmd\": [\"wget x\"]")));
	check("", ADDED("package.json",
			PACKAGE("scripts",
				"\"postinstall\": \"husky install\", \"prepare\": \"tsc\"")));
	check("url-dependency:3:medium",
	      ADDED("package.json", PACKAGE("dependencies", "\"a\": \"user/a#main\"")));
	check("url-dependency:3:high",
	      ADDED("package.json", PACKAGE("dependencies", "\"a\": \"http://tool.dev/a.tgz\"")));
	check("url-dependency:3:low",
	      ADDED("package.json",
		    PACKAGE("dependencies",
			    "\"a\": \"github:user/a#1111111111111111111111111111111111111111\"")));
	check("",
	      EDITED("package.json", PACKAGE("dependencies", "\"a\": \"user/a#v1\""),
		     PACKAGE("dependencies",
			     "\"a\": \"user/a#v2\", \"b\": \"npm:@c/d@1\", \"e\": \"file:../e\"")));
	check("blocked", ADDED("package.json", "{"));
}

static void lockfile_hosts(void **state)
{
	const char *usual = NPM_LOCK("https://registry.npmjs.org"),
		   *own = NPM_LOCK("https://npm.corp.net");
	const char *npmrc = "registry=https://npm.corp.net/";
	check("lockfile-host:3:high", EDITED("package-lock.json", usual, own));
	check("lockfile-host:3:high",
	      EDITED("package-lock.json", usual, NPM_LOCK("https://registry.npmjs.org@tool.dev")));
	check("lockfile-host:3:high",
	      EDITED("package-lock.json", usual, NPM_LOCK("http://registry.npmjs.org")));
	check("lockfile-host:3:high", ADDED("package-lock.json", own), ADDED(".npmrc", npmrc));
	check("", ADDED("package-lock.json", own), EDITED(".npmrc", npmrc, npmrc));
	check("", EDITED("package-lock.json", own, NPM_LOCK("https://npm.corp.net/b")));
	check("", ADDED("package-lock.json", "{\"funding\": {\"url\": \"https://tool.dev\"}}"));
	static const char *const others[][2] = {
		{"yarn.lock", "a@1:\n  resolved \"https://tool.dev/a.tgz\""},
		{"yarn.lock", "__metadata: {}\na@1: {resolution: \"a@https://tool.dev/a.tgz\"}"},
		{"pnpm-lock.yaml",
		 "packages:\n  a@1: {resolution: {tarball: https://tool.dev/a.tgz}}"},
		{"Cargo.lock", "[[package]]\nsource='git+https://tool.dev/a'"},
		{"uv.lock", "[[package]]\nsdist = { url = \"https:/\\u002ftool.dev/a\" }"},
		{"Pipfile.lock", "{\n\"url\": \"https://tool.dev/simple\"}"},
		{"Gemfile.lock", "GEM\n  remote: https://tool.dev/"},
		{"composer.lock", "{\"packages\": [{\"dist\": {\n"
				  "\"url\": \"https:\\/\\/tool.dev\\/a\", \"type\": \"zip\"}}]}"},
	};
	for (size_t i = 0; i < COUNT_OF(others); i++)
		check("lockfile-host:2:high", ADDED(others[i][0], others[i][1]));
#define UV_LOCK "[[package]]\nsdist = {url = \"https://pypi.org/a\"}\n[[package]]\nsdist = {url = "
	check("", EDITED("uv.lock", UV_LOCK "\"https:/\\u002ftool.dev/a\"}",
			 UV_LOCK "\"https://tool.dev/b\"}"));
	check("blocked", ADDED("uv.lock", UV_LOCK));
	check("blocked", ADDED("Cargo.lock", "[[package]\n"));
}

static void hidden_characters(void **state)
{
	/* In pieces, since compilers and linters rightly object to the whole. */
	auto_free char *reversed = xformat("\nif (a) /* %s%s } */", "\xe2\x80", "\xae");
	auto_free char *typeset =
		xformat("s = '%s%s\u05d0%s%s'", "\xe2\x80", "\xab", "\xe2\x80", "\xac");
	check("hidden-character:2:high", ADDED("a.c", reversed));
	check("hidden-character:1:medium", ADDED("a.py", "is_\u200badmin = is\u200badmin"));
	check("hidden-character:1:medium", ADDED("a.js", "const {a, \u3164} = query"));
	check("hidden-character:1:low", ADDED("a.php", "'\u3164' => 'filler',"));
	check("hidden-character:1:medium", ADDED("a.js", "f('\u3164', \u3164)"));
	check("hidden-character:1:high", ADDED("README.md", "Hello\U000e0041\U000e0042"));
	check("hidden-character:1:high", ADDED("a.js", "d(`\ufe00\ufe01\U000e0100\U000e0101`)"));
	check("", ADDED("notes.txt", reversed), ADDED("a.py", typeset),
	      EDITED("b.c", reversed + 1, reversed));
	check("", ADDED("a.js", "\ufeffa = '\U0001f468\u200d\U0001f469 \u2764\ufe0f "
				"\u0645\u200c\u06cc \U0001f3f4\U000e0067\U000e0062\U000e007f'"));
}

static void assert_ascending(int (*compare)(const char *, const char *),
			     const char *const *versions)
{
	for (const char *const *a = versions; *a; a++)
		for (const char *const *b = versions; *b; b++) {
			int order = compare(*a, *b);
			if ((order > 0) - (order < 0) != (a > b) - (a < b))
				fail_msg("%s against %s gives %d", *a, *b, order);
		}
}

static void versions_are_ordered(void **state)
{
	assert_ascending(version_compare_semantic,
			 (const char *[]){"0.0.0-20200101-ab", "0.9.0", "1.0.0-0", "1.0.0-alpha",
					  "1.0.0-alpha.1", "1.0.0-alpha.beta", "1.0.0-beta.2",
					  "1.0.0-beta.11", "1.0.0", "1.0.1", "1.10.0", NULL});
	assert_ascending(version_compare_dotted,
			 (const char *[]){"1.0.dev1", "1.0a1", "1.0.0b2", "1.0rc1", "1.0",
					  "1.0.post1", "1.0.1", "1.2", "1.10", NULL});
	assert_int_equal(version_compare_semantic("v2.0.0+incompatible", "2.0.0"), 0);
	assert_ascending(maven_compare_versions,
			 (const char *[]){"1.0-a1", "1.0-beta-2", "1.0.M2", "1.0.CR1", "1.0-rc2",
					  "1.0-SNAPSHOT", "1.0", "1.0-sp1", "1.0-jenkins-1",
					  "1.0-jre", "1.0.v20230217", "1.0-1", "1.0.1", "1.10",
					  NULL});
	assert_int_equal(maven_compare_versions("5.3.RELEASE", "5.3.0"), 0);
}

static void advisories_cover_pins(void **state)
{
	static const char *const pins[][4] = {
		{"PyPI", "a-b", "requirements.txt", "A_b[x]==#"},
		{"Go", "tool.dev/a", "go.mod", "require tool.dev/a v#"},
		{"Maven", "s:a", "gradle/libs.versions.toml", "[libraries]\na = 's:a:#'"},
		{"Maven", "s:a", "libs.versions.toml",
		 "versions.v = '#'\nlibraries.a = {module = 's:a', version.ref = 'v'}"},
		{"Maven", "s:a", "gradle.lockfile", "s:a:#=runtime"}};
	static const char *const versions[] = {"0.9.0", "1.0.0", "1.10.0", "1.2.0",
					       "2.0.1", "2.0.0", "4.0.0",  "3.0.0"};
	for (size_t i = 0; i < COUNT_OF(pins); i++)
		for (size_t v = 0; v < COUNT_OF(versions); v++) {
			auto_json json_t *request = json_pack(
				"{s[{ss ss ss s[s] s[[{ss}{ss}{ss}{ss}]]}]}", "advisories", "id",
				"X-1", "ecosystem", pins[i][0], "package", pins[i][1], "versions",
				"3.0.0", "ranges", "last_affected", "2.0.0", "introduced", "1.0.0",
				"fixed", "1.10.0", "introduced", "1.20.0");
			const char *mark = strchr(pins[i][3], '#');
			auto_free char *text = xformat("%.*s%s%s", (int)(mark - pins[i][3]),
						       pins[i][3], versions[v], mark + 1);
			auto_json json_t *records =
				listing_records(supply_review, request,
						&(struct sample_file)ADDED(pins[i][2], text), 1);
			if (json_array_size(records) != v % 2)
				fail_msg("%zu findings in %s: %s", json_array_size(records),
					 pins[i][2], text);
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_pattern_passes_its_examples),
		cmocka_unit_test(expressions_in_scripts),
		cmocka_unit_test(checkouts_beside_secrets),
		cmocka_unit_test(permissions_that_grow),
		cmocka_unit_test(manifests),
		cmocka_unit_test(lockfile_hosts),
		cmocka_unit_test(hidden_characters),
		cmocka_unit_test(versions_are_ordered),
		cmocka_unit_test(advisories_cover_pins),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

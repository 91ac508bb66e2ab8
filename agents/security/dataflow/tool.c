/* What `bulkhead rules` runs for all that is not in the catalogue: `list`, `explain NAME` or
 * `test`, followed by files of rules. */
#include "agents/security/dataflow/dataflow.h"
#include "agents/security/dataflow/examples.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

#define MAX_FILE_BYTES (256 * KIB)
#define EXIT_ERROR 2

/* As in "python/flask". The caller frees it. */
static char *short_name(const struct rule_file *file)
{
	if (file->own)
		return xstrdup(file->path);
	const char *name = file->path + strlen(BUILT_IN_RULES_FOLDER);
	return xmemdup(name, strcspn(name, "."));
}

static void print_line(const char *indent, const char *text)
{
	auto_free char *printable = text_printable(text ? text : "");
	printf("%s%s\n", indent, printable);
}

static int list(struct rulebook *book)
{
	vec_each (file, &book->files) {
		const struct yaml_value *flaws = file->own ? yaml_get(file->parsed, "flaws") : NULL;
		for (size_t i = 0; i < yaml_item_count(flaws); i++) {
			const struct yaml_value *flaw = yaml_item(flaws, i);
			const char *severity = yaml_text(flaw, "severity"),
				   *cwe = yaml_text(flaw, "cwe");
			printf("security/%-26s %-9s %s%-5s ", yaml_text(flaw, "name"),
			       severity ? severity : "high", cwe ? "CWE-" : "    ", cwe ? cwe : "");
			print_line("", yaml_text(flaw, "title"));
		}
	}
	printf("\nFiles of sources, sinks and sanitisers:\n");
	vec_each (file, &book->files) {
		auto_free char *name = short_name(file);
		printf("%-35s ", name);
		print_line("", yaml_text(file->parsed, "title"));
	}
	return EXIT_SUCCESS;
}

static void print_marked_lines(const struct rule_file *file, const char *flaw)
{
	auto_free char *mark = xformat("finding: %s\n", flaw), *name = short_name(file);
	const char *at = strstr(file->text, mark), *start = at;
	if (!at)
		return;
	while (start > file->text && start[-1] != '\n')
		start--;
	start += strspn(start, " ");
	while (at > start && strchr("#/ ", at[-1]))
		at--;
	auto_free char *code = xmemdup(start, (size_t)(at - start));
	printf("  %-24s ", name);
	print_line("", code);
}

static void explain_flaw(struct rulebook *book, const struct yaml_value *flaw)
{
	const char *severity = yaml_text(flaw, "severity");
	printf("security/%s", yaml_text(flaw, "name"));
	print_line(": ", yaml_text(flaw, "title"));
	printf("Severity: %s\n", severity ? severity : "high");
	if (yaml_text(flaw, "cwe"))
		printf("CWE-%s\n", yaml_text(flaw, "cwe"));
	print_line("\nReported as: ... ", yaml_text(flaw, "message"));
	print_line("Fix: ", yaml_text(flaw, "fix"));
	printf("\nExamples:\n");
	vec_each (file, &book->files)
		print_marked_lines(file, yaml_text(flaw, "name"));
}

static int explain(struct rulebook *book, const char *name, struct error *err)
{
	const char *bare = text_starts_with(name, "security/") ? name + strlen("security/") : name;
	vec_each (file, &book->files) {
		auto_free char *file_name = short_name(file);
		if (text_equal(file_name, name))
			return fd_write_all(STDOUT_FILENO, file->text, file->size, err);
		const struct yaml_value *flaws = yaml_get(file->parsed, "flaws");
		for (size_t i = 0; i < yaml_item_count(flaws); i++) {
			if (text_equal(yaml_text(yaml_item(flaws, i), "name"), bare)) {
				explain_flaw(book, yaml_item(flaws, i));
				return EXIT_SUCCESS;
			}
		}
	}
	const char *nearest = catalogue_nearest_rule(name);
	if (nearest)
		return error_set(err, ERR_NOT_FOUND,
				 "there is no rule named `%s`; did you mean `%s`?", name, nearest);
	return error_set(err, ERR_NOT_FOUND,
			 "there is no rule or file of rules named `%s`; see `bulkhead rules list`",
			 name);
}

static int test(struct rulebook *book, bool own, struct error *err)
{
	auto_buf struct buf problems = BUF_INIT(MIB);
	size_t count = 0, failed = 0;
	vec_each (file, &book->files) {
		const struct yaml_value *examples =
			file->own == own ? yaml_get(file->parsed, "examples") : NULL;
		for (size_t i = 0; i < yaml_item_count(examples); i++, count++) {
			size_t before = problems.len;
			if (example_check(book, file, yaml_item(examples, i), &problems, err) < 0)
				return -1;
			failed += problems.len != before;
		}
	}
	printf("%s%zu of %zu examples passed\n", buf_text(&problems), count - failed, count);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int load(struct rulebook *book, int count, char **paths, struct error *err)
{
	for (int i = 0; i < count; i++) {
		auto_buf struct buf text = BUF_INIT(MAX_FILE_BYTES);
		if (file_read(&text, paths[i], err) < 0)
			return -1;
		rulebook_add_own(book, paths[i], buf_text(&text), text.len);
	}
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		auto_rules struct rules *rules = NULL;
		if (rulebook_load(book, family, &rules, err) < 0)
			return -1;
	}
	return 0;
}

static int run(int argc, char **argv, struct error *err)
{
	auto_rulebook struct rulebook book = rulebook_new(true);
	int first = text_equal(argv[0], "explain") ? 2 : 1;
	if (argc < first)
		return error_set(err, ERR_INPUT, "explain needs a name");
	if (load(&book, argc - first, argv + first, err) < 0)
		return -1;
	if (first == 2)
		return explain(&book, argv[1], err);
	if (text_equal(argv[0], "list"))
		return list(&book);
	if (text_equal(argv[0], "test"))
		return test(&book, argc > first, err);
	return error_set(err, ERR_INPUT, "expected list, explain or test");
}

int dataflow_tool(int argc, char **argv)
{
	auto_error struct error err = {0};
	int status = run(argc, argv, &err);
	if (status < 0)
		log_error("%s", err.message);
	return status < 0 ? EXIT_ERROR : status;
}

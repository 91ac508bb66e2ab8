#include <ctype.h>

#include "agents/bloat/checks.h"
#include "agents/bloat/waiver.h"
#include "agents/code/mentions.h"

/* A Rust trait is used without being named, so other crates' capitalised names are left alone. */
static const char rust_standard_types[] =
	"HashMap HashSet BTreeMap BTreeSet VecDeque BinaryHeap Arc Rc Weak Mutex RwLock Cell "
	"RefCell Cow Path PathBuf File OpenOptions Duration Instant SystemTime BufReader BufWriter "
	"Command Ordering PhantomData OsStr OsString TcpStream TcpListener";

struct suspect {
	struct source *file;
	struct import *import;
	const char *local;
	enum waiver waiver;
};

static void add_words(struct map *used, const char *text, size_t len)
{
	for (const char *end = text + len, *word = text; text <= end; text++) {
		if (text < end && is_word_byte(*text))
			continue;
		if (text > word)
			map_insert(used, word, (size_t)(text - word));
		word = text + 1;
	}
}

static bool reads_as_prose(const struct token *string)
{
	for (uint32_t i = 1; i + 1 < string->len; i++)
		if (string->text[i] == ' ' && is_word_byte(string->text[i - 1]) &&
		    is_word_byte(string->text[i + 1]))
			return true;
	return false;
}

/* Annotations, __all__, doctests, format strings, and JSX that the lexer took for a string. */
static bool string_may_use_names(enum family family, const struct token *string)
{
	if (string->interpolates)
		return true;
	if (family == FAMILY_PYTHON)
		return !reads_as_prose(string) || token_holds(string, ">>>");
	return family != FAMILY_GO && (token_holds(string, "{") || token_holds(string, "<"));
}

static bool comment_may_use_names(enum family family, const struct token *comment)
{
	if (family == FAMILY_PYTHON)
		return token_holds(comment, "type:");
	/* The rest of a URL in JSX text. */
	if (family == FAMILY_JAVASCRIPT && !comment->starts_line && comment->text[-1] == ':')
		return true;
	return family != FAMILY_GO && (token_holds(comment, "/**") || token_holds(comment, "///") ||
				       token_holds(comment, "@"));
}

static void collect_used(struct source *file, struct map *used)
{
	enum family family = source_language(file)->family;
	const struct tokens *tokens = source_tokens(file);
	tokens_each (token, tokens) {
		bool is_name =
			token_is_word(token) && !(token_is(token - 1, ".") && family != FAMILY_PHP);
		if ((!is_name && token->kind != TOKEN_STRING) ||
		    source_token_is_import(file, token))
			continue;
		if (is_name)
			map_insert(used, token->text, token->len);
		else if (string_may_use_names(family, token))
			add_words(used, token->text, token->len);
	}
	vec_each (comment, &tokens->comments)
		if (comment_may_use_names(family, comment))
			add_words(used, comment->text, comment->len);
	/* One Rust import can build on another. */
	vec_each (import, source_imports(file))
		if (family == FAMILY_RUST && import->name)
			add_words(used, import->module, strlen(import->module));
}

static const char *go_package_name(struct source *file, struct import *import)
{
	const struct destination *destination = import_destination(file, import);
	const char *last = path_name(import->module);
	if (destination->file) {
		const struct token *clause = source_tokens(destination->file)->first;
		return token_is(clause, "package") ? token_copy(file->view->index, clause + 1)
						   : NULL;
	}
	bool versioned = *last == 'v' && isdigit((unsigned char)last[1]);
	return destination->kind == DESTINATION_STANDARD && !versioned && !text_equal(last, "C")
		       ? last
		       : NULL;
}

static bool may_be_trait(struct source *file, struct import *import)
{
	if (!import->name || !isupper((unsigned char)*import->name))
		return !import->name;
	struct source *target = import_target(file, import);
	if (!target)
		return import_destination(file, import)->kind != DESTINATION_STANDARD ||
		       !words_contain(rust_standard_types, import->name);
	tokens_each (token, source_tokens(target))
		if (token_is(token, import->name) &&
		    token_is_any(token - 1, "struct enum const static type"))
			return false;
	return true;
}

static bool is_loaded_for_effect(const struct import *import)
{
	const char *dot = strrchr(import->module, '.');
	const char *last = dot ? dot + 1 : import->module;
	return text_equal(import->module, "__future__") ||
	       words_contain("readline signals receivers", import->name ? import->name : last);
}

static bool is_used_by_jsx(struct source *file, const char *name)
{
	return words_contain("React h jsx Fragment", name) &&
	       (strstr(source_text(file), "/>") || strstr(source_text(file), "</"));
}

/* The name that has to appear if the import is used, or NULL when that is not certain. */
static const char *required_name(struct source *file, struct import *import)
{
	const char *local = import->local;
	if (import->flags & (IMPORT_REEXPORT | IMPORT_WILDCARD | IMPORT_OPTIONAL) ||
	    text_equal(local, "_"))
		return NULL;
	switch (source_language(file)->family) {
	case FAMILY_PYTHON:
		return is_loaded_for_effect(import) ? NULL : local;
	case FAMILY_JAVASCRIPT:
		/* The assertion library `should` extends every object. */
		return !local || is_used_by_jsx(file, local) || text_equal(local, "should") ? NULL
											    : local;
	case FAMILY_GO:
		return local ? local : go_package_name(file, import);
	case FAMILY_RUST:
		return local && !may_be_trait(file, import) ? local : NULL;
	default:
		return local;
	}
}

/* Files that import in order to pass names on. */
static bool passes_imports_on(struct source *file)
{
	if (source_is(file, FAMILY_PYTHON))
		return text_ends_with(file->path, ".pyi") ||
		       words_contain("__init__ conftest compat _compat", source_stem(file));
	if (!source_is(file, FAMILY_RUST))
		return false;
	bool has_children = false;
	vec_each (import, source_imports(file))
		has_children |= (import->flags & IMPORT_BY_FILE) != 0;
	return has_children;
}

typedef VEC(struct suspect) suspects;

static void find_unused(struct source *file, suspects *out)
{
	if (!source_imports(file)->len || source_is(file, FAMILY_C) ||
	    source_is(file, FAMILY_RUBY) || passes_imports_on(file))
		return;
	auto_map struct map used = {0};
	collect_used(file, &used);
	enum waiver of_file = all_imports_waiver(file);
	vec_each (import, source_imports(file)) {
		const char *local =
			import->local && map_find(&used, import->local, strlen(import->local))
				? NULL
				: required_name(file, import);
		if (!local || map_find(&used, local, strlen(local)))
			continue;
		enum waiver own = import_waiver(file, import);
		vec_push(out, (struct suspect){file, import, local, MAX_OF(of_file, own)});
	}
}

static void find_newly_unused(struct source *file, suspects *out)
{
	auto_vec suspects now = {0}, before = {0};
	find_unused(file, &now);
	struct source *old = source_counterpart(file);
	if (now.len && old && source_language(old))
		find_unused(old, &before);
	auto_map struct map known = {0};
	vec_each (suspect, &before)
		map_put(&known, suspect->local, suspect);
	vec_each (suspect, &now) {
		const struct suspect *was = map_get(&known, suspect->local);
		bool loses_waiver = was && was->waiver == WAIVED && suspect->waiver == NOT_WAIVED;
		if (suspect->waiver != WAIVED && (!was || loses_waiver))
			vec_push(out, *suspect);
	}
}

/* Any Python module's imports can be imported from it, or patched there by a test. */
static bool is_taken_from_here(const struct suspect *suspect, const sources *mentioners)
{
	auto_free char *attribute = xformat("%s.%s", source_stem(suspect->file), suspect->local);
	vec_each (other, mentioners) {
		if (*other == suspect->file || !source_is(*other, FAMILY_PYTHON))
			continue;
		vec_each (import, source_imports(*other))
			if ((text_equal(import->name, suspect->local) ||
			     import->flags & IMPORT_WILDCARD) &&
			    import_target(*other, import) == suspect->file)
				return true;
		if (find_word(source_text(*other), source_size(*other), attribute))
			return true;
	}
	return false;
}

static bool stands_alone(const struct suspect *suspect)
{
	const struct import *import = suspect->import;
	vec_each (other, source_imports(suspect->file))
		if (other != import && other->first_line <= import->last_line &&
		    other->last_line >= import->first_line)
			return false;
	const char *text = source_text(suspect->file), *after = text + import->end;
	after += strspn(after, "; \t\r");
	bool starts_line = !import->start || text[import->start - 1] == '\n';
	return starts_line && (*after == '\n' || !*after);
}

static void report(struct index *index, const struct suspect *suspect)
{
	const struct import *import = suspect->import;
	struct finding finding = remark("bloat/unused-import", SEVERITY_MEDIUM, suspect->file,
					import->line, 0, suspect->local);
	if (change_adds(source_change(suspect->file), import->line, import->line))
		finding.message = xformat("`%s` is imported but never used.", suspect->local);
	else
		finding.message = xformat(
			"This change removes the last use of `%s`, which is still imported.",
			suspect->local);
	finding.fix = xstrdup("Remove the import.");
	if (suspect->waiver == WAIVED_BY_CHANGE)
		finding.waived = MARK_COMMENT;
	if (import->first_line == import->last_line && stands_alone(suspect))
		finding.suggestion = xstrdup("");
	remark_send(index, &finding);
}

void check_unused_imports(struct index *index, const sources *changed)
{
	auto_vec suspects found = {0};
	vec_each (file, changed)
		find_newly_unused(*file, &found);

	auto_mentions struct mentions mentions = {0};
	vec_each (suspect, &found)
		if (source_is(suspect->file, FAMILY_PYTHON))
			mentions_want(&mentions, suspect->local);
	mentions_scan(&mentions, index);
	vec_each (suspect, &found)
		if (!source_is(suspect->file, FAMILY_PYTHON) ||
		    !is_taken_from_here(suspect, mentions_of(&mentions, suspect->local)))
			report(index, suspect);
}

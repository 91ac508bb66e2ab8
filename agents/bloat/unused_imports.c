#include <ctype.h>

#include "agents/bloat/checks.h"
#include "agents/bloat/linted.h"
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
static bool string_may_use_names(const struct conventions *conventions, const struct token *string)
{
	if (string->interpolates)
		return true;
	if (conventions->hidden_uses == USES_IN_TYPE_HINTS)
		return !reads_as_prose(string) || token_holds(string, ">>>");
	return conventions->hidden_uses == USES_IN_MARKUP &&
	       (token_holds(string, "{") || token_holds(string, "<"));
}

static bool comment_may_use_names(const struct conventions *conventions,
				  const struct token *comment)
{
	if (conventions->hidden_uses == USES_IN_TYPE_HINTS)
		return token_holds(comment, "type:");
	/* The rest of a URL in JSX text. */
	if (conventions->has_jsx && !comment->starts_line && comment->text[-1] == ':')
		return true;
	return conventions->hidden_uses == USES_IN_MARKUP &&
	       (token_holds(comment, "/**") || token_holds(comment, "///") ||
		token_holds(comment, "@"));
}

static void collect_used(struct source *file, struct map *used)
{
	const struct conventions *conventions = source_conventions(file);
	const struct tokens *tokens = source_tokens(file);
	tokens_each (token, tokens) {
		bool is_name = token_is_word(token) &&
			       (!token_is(token - 1, ".") || conventions->dot_joins_text ||
				source_does(file)->has_extensions);
		if ((!is_name && token->kind != TOKEN_STRING) ||
		    source_token_is_import(file, token))
			continue;
		if (is_name)
			map_insert(used, token->text, token->len);
		else if (string_may_use_names(conventions, token))
			add_words(used, token->text, token->len);
	}
	vec_each (comment, &tokens->comments)
		if (comment_may_use_names(conventions, comment))
			add_words(used, comment->text, comment->len);
	/* One Rust import can build on another. */
	vec_each (import, source_imports(file))
		if (conventions->declares_modules && import->name)
			add_words(used, import->module, strlen(import->module));
}

static const char *declared_package_name(struct source *file, struct import *import)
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

static bool is_loaded_for_effect(const struct conventions *conventions, const struct import *import)
{
	const char *dot = strrchr(import->module, '.'), *names = conventions->imported_for_effect;
	const char *last = dot ? dot + 1 : import->module;
	return words_contain(names, import->local) ||
	       words_contain(names, import->name ? import->name : last) ||
	       text_equal(import->module, "__future__");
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
	const struct conventions *conventions = source_conventions(file);
	if (!local)
		return conventions->sharing == SHARED_IN_FOLDER
			       ? declared_package_name(file, import)
			       : NULL;
	bool is_implicit = is_loaded_for_effect(conventions, import) ||
			   (conventions->has_jsx && is_used_by_jsx(file, local)) ||
			   (conventions->has_traits && may_be_trait(file, import));
	return is_implicit ? NULL : local;
}

/* Files that import in order to pass names on. */
static bool passes_imports_on(struct source *file)
{
	const struct conventions *conventions = source_conventions(file);
	if (conventions->imports_are_members)
		return source_only_declares(file) ||
		       words_contain(conventions->forwarding_files, source_stem(file));
	if (!conventions->declares_modules)
		return false;
	bool has_children = false;
	vec_each (import, source_imports(file))
		has_children |= (import->flags & IMPORT_BY_FILE) != 0;
	return has_children;
}

typedef VEC(struct suspect) suspects;

static void find_unused(struct source *file, suspects *out)
{
	if (!source_imports(file)->len || source_conventions(file)->imports_bind_nothing ||
	    passes_imports_on(file))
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
	if (!now.len || is_left_to_linter(file, LINT_UNUSED_IMPORT))
		return;
	if (old && source_language(old))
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
		if (*other == suspect->file ||
		    !source_is(*other, source_language(suspect->file)->family))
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
	const struct imports *all = source_imports(suspect->file);
	if ((import > all->items && import[-1].last_line >= import->first_line) ||
	    (import + 1 < all->items + all->len && import[1].first_line <= import->last_line))
		return false;
	const char *text = source_text(suspect->file), *after = text + import->end;
	after += strspn(after, "; \t\r");
	bool starts_line = !import->start || text[import->start - 1] == '\n';
	return starts_line && (*after == '\n' || !*after);
}

static void report(struct causes *causes, const struct suspect *suspect)
{
	const struct import *import = suspect->import;
	struct finding finding = remark("bloat/unused-import", SEVERITY_LOW, suspect->file,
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
	causes_add(causes, suspect->file->path, &finding, suspect->local);
}

void check_unused_imports(struct index *index, const sources *changed)
{
	auto_vec suspects found = {0};
	vec_each (file, changed)
		find_newly_unused(*file, &found);

	auto_mentions struct mentions mentions = {0};
	vec_each (suspect, &found)
		if (source_conventions(suspect->file)->imports_are_members)
			mentions_want(&mentions, suspect->local);
	mentions_scan(&mentions, index);
	struct causes causes = {0};
	vec_each (suspect, &found)
		if (!source_conventions(suspect->file)->imports_are_members ||
		    !is_taken_from_here(suspect, mentions_of(&mentions, suspect->local)))
			report(&causes, suspect);
	causes_send(index, &causes);
}

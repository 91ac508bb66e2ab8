/* Passwords and keys that are written in the code, known by their names and their looks. */
#include <ctype.h>

#include "agents/flow/library.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MIN_BYTES 4
#define MAX_BYTES 100
#define PASSWORD_ENDINGS "password passwd pwd pass passphrase"
#define SIGNING_ENDINGS "secret secretkey jwtkey signingkey encryptionkey sessionkey hmackey aeskey"
#define SERVICE_ENDINGS "apikey accesskey masterkey adminkey apitoken admintoken"
#define FIRST_GUESSES \
	"admin root toor secret guest letmein qwerty welcome changeme administrator postgres"
#define STAND_INS "your example sample dummy fake placeholder redacted invalid wrong"

const char *written_text(const struct operand *operand)
{
	const struct value *value = operand->value;
	if (value->kind == VALUE_LIST && value->count)
		return written_text(&(struct operand){.value = value->members[0].value});
	if (value->kind == VALUE_TEXT && value->flags & VALUE_CONSTANT && value->text &&
	    *value->text)
		return value->text;
	/* As in `getenv("KEY", "text")`, `env.KEY || "text"` and `[]byte("text")`. */
	for (const struct form *form = operand->form; form;) {
		const struct form *callee = form_callee(form);
		const char *method = callee->kind == FORM_FIELD ? callee->name : "";
		if (form->kind == FORM_OR)
			form = form_right(form);
		else if (form->kind == FORM_CAST)
			form = form_value(form);
		else if (form->count == 3 && words_contain("get getenv fetch", method))
			form = form->kids[2];
		else if (form->count == 1 &&
			 words_contain("getBytes encode toByteArray encodeToByteArray", method))
			form = form_object(callee);
		else
			return form->kind == FORM_TEXT && *form->name ? form->name : NULL;
	}
	return NULL;
}

/* Its letters and digits in lower case. Interned. */
static const char *squeezed(const char *text)
{
	auto_buf struct buf plain = BUF_INIT(KIB);
	for (; *text; text++)
		if (isalnum((unsigned char)*text))
			buf_add_char(&plain, (char)tolower((unsigned char)*text));
	return name_of(buf_text(&plain));
}

/* No message, address, template, pattern, hash, mask or name of a variable. */
static bool may_be_credential(const char *text)
{
	size_t len = strlen(text);
	for (const char *at = text; *at; at++)
		if (*at <= ' ' || strchr("/\\{}<>[]():,|.", *at))
			return false;
	return len >= MIN_BYTES && len <= MAX_BYTES && isalnum((unsigned char)*text) &&
	       !strstr(text, "**") && !strcasestr(text, "xxx") && !strstr(text, "%s") &&
	       strncasecmp(text, "x-", 2) != 0 &&
	       (!strchr(text, '_') || strpbrk(text, "abcdefghijklmnopqrstuvwxyz"));
}

bool looks_like_password(const char *text)
{
	if (!text || !may_be_credential(text) || name_has_word(text, STAND_INS))
		return false;
	bool is_one_word = !text[strspn(text, "abcdefghijklmnopqrstuvwxyz")];
	return strpbrk(text, "0123456789!@$") || words_contain(FIRST_GUESSES, squeezed(text)) ||
	       (is_one_word && (wildcard_matches("*?pass", text) || strstr(text, "secret") ||
				wildcard_matches("admin*pass*", text)));
}

/* The last word of the name that is one of them, alone or with the word before; or NULL. */
static const char *ending_of(const char *name, const char *endings)
{
	for (const char *at = name; *at; at++) {
		bool starts_word =
			isalpha((unsigned char)*at) &&
			(at == name || !isalpha((unsigned char)at[-1]) ||
			 (isupper((unsigned char)*at) &&
			  (islower((unsigned char)at[-1]) || islower((unsigned char)at[1]))));
		if (starts_word && words_contain(endings, squeezed(at)))
			return at;
	}
	return NULL;
}

/* Where to assign it, or NULL if it is no credential. */
static const char *kind_of(const char *name, const char *text)
{
	/* A constant that repeats its name, as `CLIENT_SECRET = "client_secret"`, names a field. */
	if (strchr(name, ' ') || (strstr(squeezed(name), squeezed(text)) && strpbrk(text, "_-")) ||
	    squeezed(name) == squeezed(text))
		return NULL;
	if (ending_of(name, PASSWORD_ENDINGS))
		return looks_like_password(text) ||
				       (text_equal(text, "password") &&
					name_has_word(name, "db database admin root default"))
			       ? "<fixed-password>"
			       : NULL;
	/* A table of passwords by their users' names. */
	if (words_contain("admin root", name))
		return strpbrk(text, "0123456789") && !strpbrk(text, "-_") &&
				       looks_like_password(text) && strlen(text) > MIN_BYTES
			       ? "<fixed-password>"
			       : NULL;
	if (ending_of(name, SERVICE_ENDINGS))
		return strpbrk(text, "0123456789") && looks_like_password(text) ? "<fixed-password>"
										: NULL;
	bool is_chosen = looks_like_password(text) ||
			 name_has_word(text, "my your super change dev insecure") ||
			 wildcard_matches("my*secret*", text);
	return is_chosen && ending_of(name, SIGNING_ENDINGS) ? "<fixed-key>" : NULL;
}

void check_named_credential(struct engine *e, const char *name, const struct operand *operand,
			    const struct form *at)
{
	const char *text = operand->value->kind == VALUE_LIST ? NULL : written_text(operand);
	/* It is told where it is written, not wherever it is handed on. */
	if (!text || !name || !may_be_credential(text) || current_file(e) != e->file ||
	    !memmem(e->file->code + at->start, at->end - at->start, text, strlen(text)))
		return;
	const char *kind = kind_of(name, text);
	if (kind)
		library_assign(e, path_child(path_child(NULL, name_of(kind)), name), operand, at);
}

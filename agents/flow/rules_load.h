/* What the readers of rules share. Private to this folder.
 *
 * docs/rules/security-format.md has what a team needs for its own rules. This is the rest of the
 * format, for describing a framework.
 *
 * Paths
 *   A parameter with no known type goes by its name, and an element of a collection by `[]`. In a
 *   built-in rule, a pattern of one name fits only the bare name. For `assign`, a named function is
 *   assigned to its name, a returned value to `return`, the keys of `a[b][c] = d` to `[][]`, and
 *   both b and c of `a[b] = c` to `a.[]`. What a handler returns is also assigned to <response>, a
 *   regular expression's literal to <regex>, data that is called to <callee>, and text that a
 *   request's password is compared with to <password>. A cookie that is compared with "admin"
 *   goes to <rank>. A <credential> that is given to a name like a password's or a key's is
 *   assigned to that name in <fixed-password> or <fixed-key>.
 *
 * Conditions
 *   `other` and `to` choose operands as `argument` does, where `receiver.NAME` is a field that was
 *   set on the receiver. `is` compares wildcards with a constant's
 *   text or the end of a path. It also knows <list>, <object>, <variable>, <function>, <empty>,
 *   <always-true>, <regex>, <request> (request data), <star> (`*` or `.*`) and <literal> (text that
 *   is written in the code, also as a fallback). `holds: [err.stack]` asks that the operand has one
 *   of these names, or is text or a literal made of such; `*.email` is that field of anything, and
 *   <password> stands for a password's names, <error> for an exception of any type that was
 *   caught, and <account> for a whole record of a user. `is` also knows <credential> (a <literal>
 *   that looks like a password), <cookie>, <upload> (a name that a file's sender chose),
 *   <assumed> (what a call that no rule describes made of input) and
 *   <unresolved> (a request's or an archive's path that was not normalised).
 *
 * Sections
 *   sources      `origin` is request, archive, local, random, or parameter, which is reported only
 *                if a change removes its check or escaping. `text`: it is always a string. `to`:
 *                the operand that gets the data.
 *   sinks        Take `shape` and `role`, below. A sink or an unsafe call can offer a suggestion:
 *                `replace` and `with` change text, `wrap` names a function to put around the data,
 *                and `placeholder` (?, %s or $) binds a query's values. Both may have a `cwe` of
 *                their own, and be told `once` for each file.
 *   sanitisers   `needs_quotes`: it escapes quotes but adds none. `quotes_for_shell`: the result is
 *                safe only outside quotes. `without`: text that the result lacks.
 *   guards       Take `test`, below, and `without`. `any_of`: `other` is a set of characters. With
 *                `decorator`, an annotation constrains a parameter or a field.
 *   harmless     Data that lacks all of `without` cannot cause the flaws in `for`; `^` marks the
 *                start of the data. `in` and `outside` name places: single-quotes, double-quotes,
 *                tag, link, script, or tail for after other text.
 *   propagators  The result is made from the operands, as `does` says. They also take `normalises`,
 *                `type`, `any_of`, and `once` for replacing only the first match.
 *   opaque       The result holds none of the operands.
 *   reads        Loads a record of the model that the call names, into `to`.
 *   writes       Stores `argument` as one.
 *   parts        A check of this part covers the whole, as a URL's host does.
 *   handlers     The function's parameters are request data. It is found by `call`, `decorator`,
 *                `parameter_decorator`, `first_parameter` or `method`. `parameters` gives a type,
 *                data or none for each. `except` lists types, defaults and their keywords that
 *                exempt one; <service> is a class that .NET code registers for injection. `flaw`
 *                and `shape` make its result a sink. A file's exported function is a `method` of
 *                <exports>.
 *   unsafe       With `decorator`, the annotation itself is the flaw. `nowhere` has parts of
 *                names that no code of the project may hold.
 *   types        The result has the path `type` from here on.
 *   plain        A value of this declared type, or of a class derived from it, is safe.
 *   exits        The call does not return.
 *   flaws        `from` gives a severity for each origin. `markers` is text that an attack needs;
 *                the lack of one protects, unless `harmless` names the flaw. `safeguards` has words
 *                that a check is `of`, words that are its `names`, and `texts` that it looks for.
 *                It may pass one of the `settings`, where `key=true` is an option's safe value.
 *                Its comment may name one of the `attacks`.
 *                It may be one of the `tests`: of one of the `values` in a function with a word of
 *                `beside`, or of what goes on to the `takers`. No list may allow the `entries`.
 *                struct flaw has `at_start`, `names`, `near`, `not_near` and `only_in_production`.
 *
 * `shape`: what the sink takes
 *   text         The operand itself; the default.
 *   deep         The operand, or anything in it.
 *   start        The same, where it starts a string.
 *   order        Columns to sort by, which may be any words and commas.
 *   built        Data that was built into a longer string.
 *   sql, markup  A string whose constant text looks like SQL, or like HTML.
 *   html         Anything but an object, a list or a whole collection of inputs.
 *   argv         A program and its arguments: the program, or a shell's script.
 *   link         An address with request data at its start, where it can choose the scheme.
 *   format       The text that it makes as a printf template for the later operands.
 *   filter       A MongoDB filter's values that may be objects.
 *   options      An argument that git, ssh, tar or the like may read as an option.
 *   regex        Data that the pattern `other` is slow on, matched as `test` says. Under `unsafe`,
 *                the pattern alone.
 *
 * `role`: what the sink is
 *   danger       A flaw wherever untrusted data arrives; the default.
 *   watched      A flaw only if a parameter arrives that was protected before the change.
 *   safe-way     No flaw. A parameter that went here before the change counts as protected.
 *
 * `test`: where `argument` is safe
 *   passes, fails   Where the result is true, which is the default, or false.
 *   returns         After the call.
 *   asserts         After the call, as if `if` had tested it.
 *   hardens         After the call, and so is all other data.
 *   equals, differs, contains, position, prefix, suffix, within (a prefix by whole segments)
 *                   As far as comparing it with `other` shows.
 *   pattern, start-pattern, whole-pattern
 *                   As far as the regular expression `other` shows.
 *
 * `does`: what the result is
 *   copy, part, same, keys       The data (the default); a part of it; the very operand; its keys.
 *   concat, join, join-path, format
 *                                A string built from the operands.
 *   resolve-path                 A joined path that starts again at an absolute part.
 *   relative-path                The way from one path to another.
 *   capture, last-match          What the pattern `other` picks out; what the last one did.
 *   constrain, schema            A schema that ensures `for` or the pattern `other`; one of others.
 *   validate                     The data as the schema `other` lets it through.
 *   replace, replace-pattern     The data without `other`.
 *   decode                       The data, with its escaping undone.
 *   normalise                    A path that a prefix check can protect.
 *   list, map, append, put, get, remove, merge, insert, reorder, length, character
 *                                That operation on a collection.
 *   split                        The pieces between each `other`, if the first ones are constant.
 *   entries, enumerate, zip      Tuples of a key, a count or another list's item, with each item.
 *   call                         What the function gives for the later operands, or for `other`.
 *                                Of a class, that is the method that `type` names.
 *   inject                       On a handler's parameter: what the function gives when the
 *                                framework calls it as it would a handler.
 *   bind                         The function, with its first operands given.
 *   each, transform, filter, fold, promise
 *                                What running the callback gives.
 *   all, any                     Whether every element, or some element, passes a test.
 *   find                         An element that passes a test.
 *   setting                      A key's value in the repository's .properties files.
 *   render                       Nothing; it renders the named template with its other arguments.
 *   expose                       Nothing; it sets a value for a template.
 *   retype                       Nothing; the operand has `type` from here on.
 */
#pragma once
#include "agents/flow/rules.h"

/* The first error sticks, so the readers below need no checks between them. */
struct loader {
	struct rules *rules;
	const char *name;
	bool own;
	struct error *err;
	bool failed;
};

#define fail(loader, at, format, ...)                                                            \
	do {                                                                                     \
		if (!(loader)->failed)                                                           \
			error_record((loader)->err, ERR_INPUT, "%s:%u: " format, (loader)->name, \
				     (at)->line, __VA_ARGS__);                                   \
		(loader)->failed = true;                                                         \
	} while (0)

/* Each is in the order of its enum. */
#define SEVERITY_NAMES "low medium high critical"
#define ORIGIN_NAMES "request archive local random parameter"

/* rules_load.c: each reads one value, which may be NULL. */
void check_rule_keys(struct loader *loader, const struct yaml_value *map, const char *keys,
		     const char *more);
const char *read_scalar(struct loader *loader, const struct yaml_value *value);
const char *read_words(struct loader *loader, const struct yaml_value *list);
int read_choice_of(struct loader *loader, const struct yaml_value *value, const char *choices,
		   int fallback);
flaw_set flaws_named(struct loader *loader, const struct yaml_value *list, flaw_set fallback);

/* rules_load_flaws.c */
void load_flaw(struct loader *loader, const struct yaml_value *entry);
void load_harmless(struct loader *loader, const struct yaml_value *entry);
/* What a rule shows about data: the flaws that it cannot cause, or the text that it lacks. */
flaw_set read_protection(struct loader *loader, enum rule_kind kind,
			 const struct yaml_value *entry);

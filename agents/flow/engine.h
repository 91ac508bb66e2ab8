/* The state of one pass over one file, and the engine's parts. Private to this folder. */
#pragma once
#include "agents/flow/flow.h"

#define MAX_OPERANDS 30
#define MAX_DEFERRED 8
#define MAX_ANCESTOR_DEPTH 32
#define RECENT_VALUE_BITS 10

struct slot {
	const char *name;
	const struct value *value;
	const struct form *given; /* what was last assigned to it, or NULL */
	bool constant;
	bool rebound; /* a parameter that no longer holds its argument */
};

/* A state's first slots, by name and then by position. Slots are never removed or renamed, so its
 * copies share this. */
struct slot_index {
	size_t len;
	struct slot_place {
		const char *name;
		size_t position;
	} places[];
};

/* The variables at one point of a function. A zeroed state cannot be reached. */
struct state {
	VEC(struct slot) slots;
	const struct slot_index *index; /* or NULL */
	const struct fact *facts;
	const struct alias *aliases;
	bool live;
};

enum scope_kind {
	SCOPE_MODULE,
	SCOPE_CLASS,
	SCOPE_FUNCTION,
	SCOPE_LAMBDA
};

struct scope {
	enum scope_kind kind;
	struct state state;
	struct scope *parent;
	struct module *module;
	struct class *class;     /* the enclosing one */
	const struct form *form; /* the enclosing function, or NULL */
	const char *symbol;
	bool captured;
	/* The slots that held a router's hook when there were `slots_searched`. */
	const struct hook_link *hooks;
	size_t slots_searched;
};

struct module {
	struct source *file;
	const struct path *path; /* see module_path */
	struct scope *scope;
	VEC(struct class *) classes;
	VEC(const struct value *) starred; /* modules whose names were all imported */
	bool learnt;                       /* a function has stored input in one of its variables */
};

struct class
{
	const struct form *form; /* NULL when only its methods are in this file */
	const char *name;
	struct scope *scope;
	const struct value *bases;          /* a list, once prepared */
	const struct value *mixins;         /* likewise */
	struct class *above;                /* see class_above */
	const struct value *instance;       /* one made with unknown arguments */
	bool binds_no_field, has_no_filter; /* once a search has shown it */
	bool learnt;                        /* a method has stored input in `instance` */
	bool dispatched;                    /* see call_with_rivals */
	uint64_t searched;                  /* see class_first_visit */
};

struct closure {
	const struct form *form; /* NULL for a continuation */
	struct scope *scope;
	const char *symbol;
	struct summary *summaries;
	const struct rule *handler;
	const struct value *resolved;   /* what a continuation was called with */
	const struct fact *facts;       /* ... and what held at every such call */
	bool ignores_errors;            /* ... but for those with an operand, which is an error */
	const char *route;              /* a handler's, or NULL */
	const struct value *middleware; /* a list of what runs before it, or NULL */
	uint32_t first_decorator;       /* that wraps it when its route runs */
	unsigned running;
	bool exported, entered, ran;
	bool dispatched; /* see call_with_rivals */
};

/* Where `break` and `continue` lead. */
struct jump {
	struct state broken, continued;
	struct jump *outer;
	const struct shadows *shadows; /* of the block around the loop or switch */
	bool loop;
};

struct frame {
	struct scope *scope;
	const struct form *function; /* that is running, or NULL */
	const struct value *result;
	struct state exit;
	struct jump *jump;
	struct shadows *shadows;    /* of the innermost block, or NULL */
	struct attempt *attempt;    /* the innermost `try` */
	const struct value *thrown; /* input that leaves in an exception, or NULL */
	const struct form *deferred[MAX_DEFERRED];
	size_t deferred_count;
	const struct rule *handler; /* makes what is returned a sink */
	unsigned calls, loops;      /* how deeply each is nested */
	bool entry;
};

typedef VEC(struct hit) hits;

struct engine {
	struct arena *arena;
	struct project *project;
	struct rules *rules;
	enum family family;
	const struct semantics *does;
	struct source *file;
	struct frame *frame;
	hits *hits;
	hits unfollowed;
	struct map modules, mentions, queued;
	VEC(struct closure *) entries;
	VEC(struct scope *) kept;
	int64_t fuel, low_fuel; /* below `low_fuel`, calls are no longer followed */
	int64_t reserve;        /* enough to read every function without following calls */
	unsigned effort;        /* multiplies the limits on fuel and files */
	unsigned depth;
	unsigned *files_wanted;
	unsigned files_refused; /* by a limit */
	bool follows_change;    /* inside a call for which call_needs_more_files held */
	bool names_a_shell;     /* the file that is being analysed does */
	bool in_filter;         /* of an action, which runs only if the filter sends no answer */
	bool follows_request;   /* into a file that is not read yet, which may give input back */
	bool meets_sought;      /* see struct project */
	bool again;             /* another file is wanted */
	bool last_pass;         /* ... but will not be read */
	struct flow_outcome outcome;
	/* Most values are a bare path or a constant, and are asked for again and again. */
	const struct value *recent_paths[1 << RECENT_VALUE_BITS];
	const struct value *recent_texts[1 << RECENT_VALUE_BITS];
};

struct operand {
	const struct value *value;
	const struct form *form; /* or NULL */
	const char *keyword;
};

struct call {
	const struct form *at;
	const struct path *path;
	const struct value *callee;
	const struct form *written; /* the callee, or NULL */
	struct operand receiver;    /* with a NULL value when there is none */
	struct operand operands[MAX_OPERANDS];
	size_t count;
};

/* What one run of a function gave. */
struct outcome {
	const struct value *result, *thrown;
	const struct value *self, *operands[MAX_OPERANDS]; /* NULL unless changed */
	const struct fact *facts;
	bool returns;
};

/* state.c */
#define current(e) (&(e)->frame->scope->state)
#define current_file(e) ((e)->frame->scope->module->file)
/* `does` is the family's. This is for what its languages differ in. */
#define file_does(e) (source_code_language(current_file(e))->does)
#define auto_state __attribute__((cleanup(vec_release)))
struct state state_copy(struct engine *e, const struct state *state);
/* Leaves `from` as it was. */
void state_join(struct engine *e, struct state *into, const struct state *from);
/* Makes look-ups quick, if it has many slots that are not indexed yet. */
void state_index(struct engine *e, struct state *state);
/* The first slot of that name after `previous`, which may be NULL. */
struct slot *state_next(struct engine *e, const struct state *state, const char *name,
			const struct slot *previous);
void state_swap(struct state *a, struct state *b);
void state_assume(struct engine *e, const struct value *condition, bool truth);
struct scope *scope_new(struct engine *e, enum scope_kind kind, struct scope *parent);
void scope_keep(struct engine *e, struct scope *scope);
struct slot *scope_find(struct engine *e, const struct scope *scope, const char *name);
struct slot *scope_set(struct engine *e, struct scope *scope, const char *name,
		       const struct value *value);
/* The value of a slot as seen from another function, which may run at any time. */
const struct value *slot_seen_from_outside(struct engine *e, const struct slot *slot);
const struct value *with_step(struct engine *e, const struct value *value, enum step_kind kind,
			      const struct form *at, const char *name);
struct step *step_new(struct engine *e, const struct step *previous, enum step_kind kind,
		      const struct form *at, const char *name);

/* eval.c: never NULL. */
const struct value *eval(struct engine *e, const struct form *form);
/* For what is evaluated a second time: reports nothing. */
const struct value *eval_quietly(struct engine *e, const struct form *form);
/* Evaluates a form as if it stood in another scope. */
const struct value *eval_in(struct engine *e, struct scope *scope, const struct form *form);
const struct value *value_of_path(struct engine *e, const struct path *path, struct link *unread);
const struct value *value_as_type(struct engine *e, const struct value *value,
				  const struct form *type);

/* access.c */
/* NULL when no scope around has it. */
const struct value *find_variable(struct engine *e, const char *name, bool called);
const struct value *read_name(struct engine *e, const struct form *form, bool called);
const struct value *read_member(struct engine *e, const struct value *owner, const char *name,
				const struct form *at, bool called);
const struct value *read_index(struct engine *e, const struct value *owner, const struct value *key,
			       const struct form *at);

/* sequence.c */
/* Of a list or a text; NULL if the bounds or the items' places are not known. */
const struct value *read_slice(struct engine *e, const struct value *list,
			       const struct form *bounds);
void delete_item(struct engine *e, const struct form *target);

/* implied.c */
/* A bare name as a member of the implied receiver that it belongs to; any other form as it is. */
const struct form *with_implied_receiver(struct engine *e, const struct form *form);
/* What a file of the package, or of one that is imported whole, declares outside any class; or
 * NULL.
 */
const struct value *find_top_level(struct engine *e, const char *name);
/* Turns `a.f(b)` into `f(a, b)` if `f` is an extension. */
void choose_extension(struct engine *e, struct call *call);
/* The result of the getter that a read of a field or a name stands for, or NULL. */
const struct value *call_getter(struct engine *e, const struct value *owner, const struct form *at);
void call_setter(struct engine *e, const struct value *owner, const struct form *target,
		 const struct operand *value);

/* assign.c */
void assign(struct engine *e, const struct form *target, const struct value *value,
	    const struct form *at);
/* The variable that holds the running method's object. */
const char *receiver_name(struct engine *e);
/* Records that the object that `form` names has changed. */
void store_back(struct engine *e, const struct form *form, const struct value *value);
const struct value *eval_assign(struct engine *e, const struct form *form);

/* shared.c: for a value that a function gives to a variable which is none of its own. */
void share_input(struct engine *e, const char *name, const struct value *value);

/* alias.c */
/* Whether it is a name or a member of one, which can be evaluated twice. */
bool is_place(const struct form *form);
/* Call these when `target` is assigned to. */
void aliases_forget(struct engine *e, const struct form *target);
void aliases_note(struct engine *e, const struct form *target, const struct form *source,
		  const struct value *value);
/* Gives a change of the loop's variable, which was `element`, to the items of the collection. */
void aliases_store_element(struct engine *e, const struct form *each, const struct value *element);
const struct alias *aliases_join(struct engine *e, const struct alias *a, const struct alias *b);
/* Gives a changed object to its other names. */
void aliases_store(struct engine *e, const struct form *place, const struct value *value);

/* exception.c */
void may_stop_here(struct engine *e);
/* Hands the input in `error`, which may be NULL, to the handlers. It does not end the path. */
void throw_value(struct engine *e, const struct value *error);
const struct value *eval_try(struct engine *e, const struct form *form);
void eval_defer(struct engine *e, const struct form *form);
void run_deferred(struct engine *e);

/* control.c */
/* One way through a construct, kept until it meets the others. */
struct branch {
	struct state state;
	const struct value *value;
};
void merge_branch(struct engine *e, struct branch *merged, const struct value *value);
/* Releases `merged`. */
const struct value *continue_from(struct engine *e, struct branch *merged);
const struct value *eval_control(struct engine *e, const struct form *form);
/* Reports what a handler gives back, if that is its response. */
void check_response(struct engine *e, const struct value *value, const struct form *written,
		    const struct form *at);
void leave_function(struct engine *e, const struct value *result);

/* operator.c */
const struct value *eval_binary(struct engine *e, const struct form *form);
const struct value *value_not(struct engine *e, const struct value *value);
const struct value *value_concat(struct engine *e, const struct value *const *parts, size_t count,
				 const struct form *at);
/* A later part of a path, for a join that starts again at an absolute one. */
const struct value *value_as_segment(struct engine *e, const struct value *value);
/* Fills a printf or brace template with the call's operands from `first` on. */
const struct value *value_format(struct engine *e, const struct value *template,
				 const struct call *call, size_t first);

/* call.c */
const struct value *eval_call(struct engine *e, const struct form *form);
const struct value *call_value(struct engine *e, struct call *call);
/* The function, with operands that each call of it gets first. */
const struct value *with_bound_operands(struct engine *e, const struct value *function,
					const struct operand *operands, size_t count);
/* Whether the operands would lead somewhere if the callee were read, and why. */
bool worth_following(struct engine *e, const struct call *call, const struct taints **reason);
/* For a callee that is a class, or a function with a body. */
const struct value *call_defined(struct engine *e, struct call *call);
/* Among the methods of the callee's name, the one that takes the call's operands. */
const struct value *choose_overload(struct engine *e, const struct value *callee,
				    const struct call *call);
const struct value *call_back(struct engine *e, const struct value *function,
			      const struct value *first, const struct value *second,
			      const struct form *at);
void call_add(struct call *call, const struct value *value, const struct form *form,
	      const char *keyword);
/* Points `found`, which has room for MAX_OPERANDS + 1, at the selected operands. */
size_t call_select(const struct call *call, const struct selector *selector, struct operand *found);
/* The first selected operand; its value is NULL when there is none. */
struct operand call_operand(const struct call *call, const struct selector *selector);
const struct taints *call_taints(struct engine *e, const struct call *call,
				 const struct selector *selector);

/* condition.c */
bool rule_applies(struct engine *e, const struct rule *rule, const struct call *call);

/* undescribed.c */
/* A getter's result, or NULL. */
const struct value *call_accessor(struct engine *e, const struct call *call);
bool is_namespace(const struct operand *receiver);
/* `described` says that some rule knows the callee, so that nothing need be assumed. */
const struct value *default_result(struct engine *e, const struct call *call, bool is_sink,
				   bool described);

/* library.c: what the rules say. */
/* The first operand as an interned key, or NULL. */
const char *constant_operand(const struct call *call);
const struct value *library_call(struct engine *e, struct call *call);
/* Applies sanitisers, sources, types and guards to a result. `own` keeps to the repository's rules.
 */
const struct value *library_result(struct engine *e, const struct call *call,
				   const struct value *result, bool own);
const struct value *library_read(struct engine *e, const struct value *value,
				 const struct value *owner, const struct form *at);
void library_assign(struct engine *e, const struct path *path, const struct operand *value,
		    const struct form *at);
const struct taints *source_taints(struct engine *e, const struct rule *rule, enum origin origin,
				   const struct path *id, const struct form *at);

/* operation.c: NULL when the rule does not suit the operands. */
const struct value *operate(struct engine *e, const struct rule *rule, struct call *call);

/* operation_tuples.c: NULL unless it is a map whose keys are written in the code. */
const struct value *any_key(struct engine *e, const struct value *map);

/* guard.c */
/* What a rule says of data that a schema or an annotation lets through. */
flaw_set rule_ensures(struct engine *e, const struct rule *rule, const struct call *call);
const struct value *apply_guard(struct engine *e, const struct rule *rule, const struct call *call,
				const struct value *result);
const struct value *test_values(struct engine *e, enum guard_test test, const struct value *subject,
				const struct value *other);
const struct value *test_order(struct engine *e, const char *sign, const struct value *left,
			       const struct value *right);
const struct fact *facts_for(struct engine *e, const struct value *subject, flaw_set safe);
/* Its text, which is a slash for a library's path separator; or NULL. */
const char *value_text(const struct value *value);
/* The pattern, which may be NULL, with a flag that the call gives it written into it. */
const struct value *with_pattern_flags(struct engine *e, const struct call *call,
				       const struct value *pattern);
/* What a pattern picks out of the subject, or NULL if either is not known. */
const struct value *value_captured(struct engine *e, const struct value *subject,
				   const struct value *pattern);
/* NULL when it is not known. Adds to *mode what the language and the pattern's flags say. */
const char *pattern_text(struct engine *e, const struct value *pattern, unsigned *mode);
unsigned pattern_mode(enum guard_test test);
/* The hidden variable that holds that for the last test of a pattern. */
#define LAST_MATCH NAME("last match")
/* What is known of text that holds no match of `pattern`. */
flaw_set lacking_matches(struct engine *e, const struct value *pattern, bool regex);

/* harmless.c: each `lacking` gives the fragments that data lacks, and the flaws that need them. */
typedef bool fragment_test(const struct fragment *fragment, const void *context);
flaw_set lacking(const struct rules *rules, fragment_test *lacks, const void *context);
/* For data that does not hold the text; that does not start with it; and that does. */
flaw_set lacking_text(const struct rules *rules, const char *text);
flaw_set lacking_start(const struct rules *rules, const char *text);
flaw_set lacking_other_starts(const struct rules *rules, const char *text);

/* Whether text that starts so has settled which host a URL names. */
bool settles_host(const char *text);
struct placing {
	const struct rules *rules;
	unsigned place;
	bool starts_attribute, in_shell_quotes;
};
struct placing placing_after(const struct rules *rules, const char *text);
/* A taint_edit whose context is a struct placing. */
void place_taint(struct taint *taint, void *placing);

/* regex.c */
enum regex_mode {
	REGEX_MATCHES = 1 << 0, /* or else it does not */
	REGEX_FROM_START = 1 << 1,
	REGEX_TO_END = 1 << 2,
	REGEX_LINES = 1 << 3,    /* ^ and $ match at every line */
	REGEX_CAPTURES = 1 << 4, /* of what the groups capture, not of the whole text */
};
/* What is known of text once the pattern has been tried on it. */
flaw_set regex_shows(struct rules *rules, const char *pattern, unsigned mode);

/* Reports a pattern that is slow, or the data that it is slow on. */
void check_pattern(struct engine *e, struct hit hit, const struct call *call);

/* command_line.c: whether data reached a word that is run. */
bool check_command_line(struct engine *e, struct hit hit, const struct operand *found,
			size_t count);

/* options.c */
/* Reports data that a program may take for one of its options. */
void check_options(struct engine *e, struct hit hit, const struct call *call);

/* exposure.c */
/* Whether it is something with one of the names, or text or a literal made of such. */
bool operand_holds(const struct operand *operand, const struct yaml_value *names);
/* Whether it is text that is written in the code, or falls back on such. */
bool may_be_literal(const struct operand *operand);

/* Reports a request's password or key, written at `at`, that is compared with text in the code. */
void check_comparison(struct engine *e, const struct value *input, const struct value *other,
		      const struct form *at);

/* written.c */
/* As rules_matching, but the repository's own rules also match the names in `written`, which may be
 * NULL. */
const struct rule *const *rules_for(struct engine *e, const struct path *path,
				    const struct form *written);
/* The model that a call such as `Post.objects.get(1)` names, or NULL. */
const char *written_model(struct engine *e, const struct form *call);
/* One spelling for `Post`, `posts` and `postRepository`; NULL if nothing is left. */
const char *model_name(const char *name, size_t len);

/* record.c */
const struct value *read_record(struct engine *e, const struct rule *rule, const struct call *call,
				const struct value *result);
/* A comparison of input with a record's password shows how that is stored. */
void compare_with_record(struct engine *e, const struct value *input, const struct value *field,
			 const struct form *at);
void write_record(struct engine *e, const struct rule *rule, const struct call *call);
void write_field(struct engine *e, const struct value *owner, const char *name,
		 const struct value *value, const struct form *at);
/* Notes what an SQL statement writes, and marks its result with what it reads. */
const struct value *run_statement(struct engine *e, const struct call *call,
				  const struct value *result);

/* constraint.c */
/* What the annotations of a parameter or a field ensure. */
flaw_set declared_constraints(struct engine *e, struct scope *scope,
			      const struct form *declaration);
/* What a route's path ensures of the input; the route may be NULL. */
flaw_set route_ensures(struct engine *e, const char *route, const struct path *id);
/* The one path that a table of routes beside the view gives it, as Django's urls.py does; or NULL.
 */
const char *route_of_view(struct engine *e, const struct closure *view);

/* operation_schemas.c */
/* Adds what the schema ensures of the input `id` and of its parts. */
const struct fact *facts_of_schema(struct engine *e, const struct fact *facts,
				   const struct value *schema, const struct path *id);
/* What a route's options say of its request in JSON Schema, as Fastify's do; else the options. */
const struct value *schema_of_route(struct engine *e, const struct value *options);
/* The data, with the fields that the schema's class declares. NULL if it has no class. */
const struct value *validated_by_class(struct engine *e, const struct value *schema,
				       const struct value *data);

/* earlier_checks.c */
/* In `get("/path", a, b)`, each function runs after those before it, and after what `use` added. */
void note_route(struct engine *e, const struct call *call);
/* Marks the hits from `first_hit` on that a check before the handler makes safe. */
void apply_earlier_checks(struct engine *e, const struct closure *closure, const struct call *entry,
			  size_t first_hit);

/* sink.c */
/* Whether a name or a text in the form, between two lines, has one of the words. */
bool has_word_near(struct engine *e, const struct form *form, const char *words, uint32_t first,
		   uint32_t last);
/* Marks the operands as checked if the function speaks of a flaw's safeguard. */
void credit_safeguard(struct engine *e, const struct form *function, const struct call *call);
/* Reports the decorators or annotations that rules call unsafe. */
void check_decorators(struct engine *e, struct scope *scope, const struct form *definition);
void check_sink(struct engine *e, const struct rule *rule, const struct call *call);
void check_named_sink(struct engine *e, const char *name, const struct value *value,
		      const struct form *at);
/* The same, for a map's entry or a keyword argument. */
void check_named_key(struct engine *e, const char *key, const struct value *value,
		     const struct form *pair);
/* One for each of the taints that matters, has the flags of `needs` and none of `lacks`. */
bool add_hits(struct engine *e, struct hit hit, const struct taints *taints, unsigned needs,
	      unsigned lacks);
void add_hit(struct engine *e, struct hit hit);
/* Records that a limit keeps the input among the operands from being followed. */
void note_unfollowed(struct engine *e, const struct call *call);

/* function.c */
/* A function that only notes how it is called, as a promise's `resolve` or middleware's `next`. */
const struct value *continuation_new(struct engine *e);
const struct value *closure_new(struct engine *e, const struct form *form, struct scope *scope);
const struct value *parameter_value(struct engine *e, const struct form *parameter,
				    const struct value *given);
/* A NULL operand value is unknown. */
struct outcome run_function(struct engine *e, struct closure *closure, const struct value *self,
			    const struct call *call, bool entry);

/* summary.c */
const struct value *invoke(struct engine *e, const struct value *function, const struct call *call,
			   const struct value **self);

/* class.c */
const struct path *class_path(const struct class *class);
void hoist(struct engine *e, struct scope *scope, const struct form *block);
const struct value *class_new(struct engine *e, const struct form *form, struct scope *scope);
const struct value *class_bases(struct engine *e, struct class *class);
/* NULL when neither the class nor a base that was read has it. */
const struct value *class_member(struct engine *e, struct class *class, const char *name,
				 int operands);
/* The name of the field that is declared at this position, or NULL. */
const char *class_field_at(const struct class *class, size_t position);
const struct value *class_instance(struct engine *e, struct class *class);
const struct value *class_construct(struct engine *e, struct class *class, const struct call *call);

/* inheritance.c */
void class_add_mixins(struct engine *e, struct class *class);
/* Its mixins and then its bases, as a member is sought; NULL past the last. */
const struct value *class_parent(struct engine *e, struct class *class, size_t position);
/* Many ways may lead to one ancestor, which a search with a number of its own visits once. */
uint64_t class_search_number(void);
bool class_first_visit(struct class *class, uint64_t search);
/* What `super` is an object of; NULL if that is a single class that was not read. */
struct class *class_above(struct engine *e, struct class *class);
/* The nearest first base that is a library's or was not read; else an unknown value. */
const struct value *class_outer_base(struct engine *e, struct class *class);
/* Asks for the ancestors that are not read, and may have the member. Accepts a NULL class. */
void want_ancestors(struct engine *e, struct class *class, const char *name,
		    const struct taints *reason, const struct form *at);

/* declared_types.c */
/* The member that stands for any item of a collection, as its type declares them. */
#define DECLARED_ITEM NAME("[]")
const struct value *with_declared_items(struct engine *e, const struct value *value,
					const struct form *declaration);
const struct value *with_declared_result(struct engine *e, const struct call *call,
					 const struct value *result);

/* module.c */
struct module *module_load(struct engine *e, struct source *file);
const struct value *module_exports(struct engine *e, const struct module *module);
const struct value *eval_import(struct engine *e, const struct form *form);
const struct value *module_member(struct engine *e, const struct value *module, const char *name);

/* definition.c */
/* A definition in another file, or else a value with this path that says where to look. */
const struct value *find_definition(struct engine *e, const char *scope, const char *name,
				    const struct path *path);
/* A member of a class of the repository all of whose static members are imported, or NULL. */
const struct value *find_imported_static(struct engine *e, const char *name);
/* A member that another file gives a partial class; NULL if none does. Accepts a NULL class. */
const struct value *find_in_other_parts(struct engine *e, const struct class *class,
					const char *name);

/* dispatch.c */
/* Whether a rule that is no guess fits the path. */
bool is_described(struct engine *e, const struct path *path);
/* Also makes the call of each rival of the callee, or of the receiver. */
const struct value *call_with_rivals(struct engine *e, struct call *call);
/* A method that an interface only declares, or NULL. */
const struct form *class_declaration(const struct class *class, const char *name);
/* Asks for the ancestors from which the class may have the callee. */
void want_inherited(struct engine *e, const struct call *call, const struct taints *reason);
/* Whether it has no body, or one that does nothing but throw. */
bool function_is_abstract(const struct value *function);
/* Calls the method in each subtype of the receiver's class, or in another file; NULL when there is
 * none. */
const struct value *call_elsewhere(struct engine *e, const struct call *call,
				   const struct value *receiver, const struct taints *reason);

/* wanted.c */
/* One of the link's targets, or NULL if this analysis does not read it. */
struct module *linked_module(struct engine *e, const struct link *link, size_t position);
/* Asks for another pass with the link's files read, if data with these taints is worth following
 * there. NULL taints always are. */
void want_files(struct engine *e, struct link *link, const struct taints *reason,
		const struct form *at);
/* Notes that input goes to the value with this path, which may be NULL. */
void note_if_sought(struct engine *e, const struct path *path);
void note_if_call_is_sought(struct engine *e, const struct call *call);
/* Whether the usual limit is reached, and the call carries input that passed a changed line. */
bool call_needs_more_files(struct engine *e, const struct call *call);

/* entry.c */
/* A decorator or an annotation as a call, which is not made. */
struct call describe_call(struct engine *e, struct scope *scope, const struct form *decorator);
void queue_entry(struct engine *e, struct closure *closure);
const struct value *handler_operand(struct engine *e, const struct rule *handler, size_t position,
				    const struct form *at);

/* Classes as values: their members, their ancestors, and which body a call reaches. */
#pragma once
#include "agents/flow/call.h"

#define MAX_ANCESTOR_DEPTH 32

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

/* dispatch.c */
/* Whether a rule that is no guess fits the path. */
bool is_described(struct engine *e, const struct path *path);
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

/* rivals.c */
/* Makes each call as a branch of its own. */
const struct value *call_each(struct engine *e, struct call *calls, size_t count,
			      const struct value *(*make)(struct engine *e, struct call *call));
/* Also makes the call of each rival of the callee, or of the receiver. */
const struct value *call_with_rivals(struct engine *e, struct call *call);

/* overrides.c */
/* Also makes the call of each method that replaces the callee in a subclass. */
const struct value *call_with_overrides(struct engine *e, struct call *call);

/* model.c */
/* The class, read or not, that an operand such as `Post` or `Post.class` names; or NULL. */
const struct value *class_named_by(struct engine *e, const struct operand *operand);
const struct value *with_model(struct engine *e, const struct call *call,
			       const struct value *result);
/* Makes a call with no input, if an earlier pass saw input go to its result; else NULL. */
const struct value *call_for_result(struct engine *e, const struct call *call);
/* NULL when the callee is no method of a model. */
const struct value *call_on_model(struct engine *e, const struct call *call);

/* members.c */
const struct value *eval_namespace(struct engine *e, const struct form *form);
/* A block of methods and then the object that has them, such as an enumeration's constant. */
const struct value *eval_anonymous_object(struct engine *e, const struct form *form);
/* Gives the value a typed member for each property that an object's type lists. */
const struct value *with_properties(struct engine *e, const struct value *value,
				    const struct form *annotation);
/* Binds the name of such a type. */
void declare_shape(struct engine *e, const struct form *declaration);

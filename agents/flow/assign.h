/* Changing a variable or an object, under each of its names. */
#pragma once
#include "agents/flow/call.h"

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

/* registry.c */
/* Adds a member under a key that is not known. */
const struct value *with_unnamed_member(struct engine *e, const struct operand *table,
					const struct value *member);
/* Lets the file's other functions see the code that one has added to a table of the file. */
void share_code(struct engine *e, const char *name, const struct value *table);
/* Runs the decorators of a function, at the top of its file, that put it into a table. */
void run_registering_decorators(struct engine *e, const struct form *definition);

/* alias.c */
/* Whether it is a name or a member of one, which can be evaluated twice. */
bool is_place(const struct form *form);
/* Whether it is a call that gives an entry of a map, which it first adds if need be. */
bool gets_or_puts(const struct form *form);
/* Whether it is one of the two names in an earlier `a = &b`. */
bool is_reference(struct engine *e, const struct form *place);
/* Call these when `target` is assigned to. */
void aliases_forget(struct engine *e, const struct form *target);
void aliases_note(struct engine *e, const struct form *target, const struct form *source,
		  const struct value *value);
/* Call it before `item` is appended. */
void aliases_note_item(struct engine *e, const struct operand *list, const struct operand *item);
/* Gives a change of the loop's variable, which was `element`, to the items of the collection. */
void aliases_store_element(struct engine *e, const struct form *each, const struct value *element);
const struct alias *aliases_join(struct engine *e, const struct alias *a, const struct alias *b);
/* Gives a changed object to its other names. */
void aliases_store(struct engine *e, const struct form *place, const struct value *value);

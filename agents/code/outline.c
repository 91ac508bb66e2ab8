#include "agents/code/outline.h"

#include <ctype.h>

#include "agents/code/bodies.h"

struct walk {
	struct index *index;
	const struct syntax *syntax;
	const struct conventions *conventions;
	struct outline outline;
};

/* What a definition takes from its surroundings. */
struct context {
	const char *owner;
	const char *statement; /* where its modifiers begin, or NULL for its own start */
	bool nested, inherits, decorated, is_static, private_section, in_interface;
};

static const char *copy_text(struct walk *walk, TSNode node)
{
	return arena_copy(&walk->index->arena, node_start(walk->syntax, node), node_len(node));
}

static bool has_modifier(const struct definition *definition, const char *word)
{
	return find_word(definition->start, (size_t)(definition->name_at - definition->start),
			 word);
}

static enum visibility visibility_of(enum privacy privacy, const struct definition *definition,
				     const struct context *context)
{
	const char *name = definition->name;
	bool hidden = has_modifier(definition, "private");
	switch (privacy) {
	case PRIVATE_BY_UNDERSCORE:
		hidden = *name == '_' && !text_ends_with(name, "__");
		break;
	case PRIVATE_UNLESS_EXPORTED:
		hidden |=
			*name == '#' || (!definition->owner && !has_modifier(definition, "export"));
		break;
	case PACKAGE_UNLESS_CAPITAL:
		return islower((unsigned char)*name) || *name == '_' ? VISIBILITY_PACKAGE
								     : VISIBILITY_PUBLIC;
	case PACKAGE_UNLESS_PUBLIC:
		if (!hidden && !context->in_interface && !has_modifier(definition, "public") &&
		    !has_modifier(definition, "protected"))
			return VISIBILITY_PACKAGE;
		break;
	case PRIVATE_UNLESS_OPENED:
		/* A dot stands before the name of an interface's method that is implemented. */
		if (has_modifier(definition, "public") || has_modifier(definition, "protected") ||
		    context->in_interface || definition->name_at[-1] == '.')
			return VISIBILITY_PUBLIC;
		return has_modifier(definition, "internal") || !definition->owner
			       ? VISIBILITY_PACKAGE
			       : VISIBILITY_PRIVATE;
	case PRIVATE_BY_STATIC:
		hidden = !definition->owner && has_modifier(definition, "static");
		break;
	case PRIVATE_UNLESS_PUB:
		if (text_starts_with(definition->start, "pub("))
			return VISIBILITY_PACKAGE;
		hidden = !has_modifier(definition, "pub") && !context->inherits;
		break;
	default:
		hidden |= context->private_section && !definition->is_static;
	}
	return hidden ? VISIBILITY_PRIVATE : VISIBILITY_PUBLIC;
}

/* The plain name within `*Box[T]` or `Box<T>`. */
static TSNode base_type(TSNode type)
{
	while (node_is_any(type, "pointer_type generic_type parameter_list parameter_declaration "
				 "template_type") &&
	       ts_node_named_child_count(type))
		type = node_is(type, "parameter_declaration") ? node_field(type, "type")
							      : ts_node_named_child(type, 0);
	return type;
}

/* Takes the owner from `Owner::name` or `owner.name`, and gives the last part. */
static TSNode split_name(struct walk *walk, TSNode name, struct definition *definition)
{
	for (; node_is(name, "qualified_identifier"); name = node_field(name, "name"))
		definition->owner = copy_text(walk, base_type(node_field(name, "scope")));
	if (node_is(name, "scope_resolution"))
		return node_field(name, "name");
	if (!node_is(name, "member_expression"))
		return name;
	TSNode object = node_field(name, "object");
	bool on_prototype = node_text_is(walk->syntax, node_field(object, "property"), "prototype");
	definition->owner = copy_text(walk, on_prototype ? node_field(object, "object") : object);
	definition->is_static = !on_prototype;
	definition->inherits = true;
	return node_field(name, "property");
}

/* Attributes and decorators that say nothing about who calls a function. */
static bool is_inert(struct walk *walk, TSNode mark)
{
	const char *marks = walk->conventions->inert_marks, *inert = NULL;
	for (size_t len; marks && (len = words_next(&marks, &inert));)
		if (strncmp(node_start(walk->syntax, mark), inert, len) == 0)
			return true;
	return !node_len(mark);
}

static bool is_annotated(struct walk *walk, TSNode node)
{
	if (!walk->conventions->annotations_are_modifiers)
		return node_len(
			node_child_of_type(node, "decorator attribute_list attribute_specifier"));
	node_each (child, node_child_of_type(node, "modifiers"))
		if (!is_inert(walk, child.node))
			return true;
	return false;
}

static TSNode name_node(TSNode node, enum definition_kind kind)
{
	if (node_is(node, "assignment"))
		return node_field(node, "left");
	if (!node_is(node, "function_expression"))
		return syntax_name_of(node);
	TSNode parent = ts_node_parent(node);
	TSNode assigned =
		node_field(parent, node_is(parent, "assignment_expression") ? "left" : "name");
	return node_len(assigned) ? assigned : syntax_name_of(node);
}

static const struct definition *add(struct walk *walk, TSNode node, enum definition_kind kind,
				    const struct context *context)
{
	struct definition definition = {
		.kind = kind,
		.owner = context->owner,
		.nested = context->nested,
		.inherits = context->inherits,
		.decorated = context->decorated || is_annotated(walk, node),
		.is_static = context->is_static || node_is(node, "singleton_method"),
		.bodiless = kind == DEFINITION_FUNCTION &&
			    !walk->conventions->bodies_are_optional &&
			    !node_len(node_field(node, "body")) &&
			    !node_len(node_child_of_type(node, walk->conventions->defines.body)),
		.damaged = ts_node_has_error(node),
		.start = context->statement ? context->statement : node_start(walk->syntax, node),
		.end = node_start(walk->syntax, node) + node_len(node),
	};
	TSNode name = split_name(walk, name_node(node, kind), &definition);
	if (!node_len(name) || (ts_node_named_child_count(name) && !node_is(name, "setter")))
		return NULL;
	if (walk->conventions->receiver == RECEIVER_BEFORE_NAME &&
	    node_is(node, "method_declaration"))
		definition.owner = copy_text(walk, base_type(node_field(node, "receiver")));
	definition.name = copy_text(walk, name);
	definition.name_at = node_start(walk->syntax, name);
	definition.start = MIN_OF(definition.start, definition.name_at);
	definition.line = node_line(name);
	definition.end_line = node_end_line(node);
	definition.is_static |= definition.owner && has_modifier(&definition, "static");
	definition.visibility = visibility_of(walk->conventions->privacy, &definition, context);
	if (kind == DEFINITION_TYPE)
		definition.inherits =
			node_len(node_child_of_type(node, walk->conventions->defines.bases)) ||
			node_is_any(node, "module trait_item trait_declaration");
	definition.has_primary =
		kind == DEFINITION_TYPE && walk->conventions->defines.primary &&
		node_len(node_child_of_type(node, walk->conventions->defines.primary));
	if (kind == DEFINITION_FUNCTION || definition.has_primary)
		definition_read_parameters(walk->index, walk->syntax, node, &definition);
	return vec_push(&walk->outline, definition);
}

static void visit_children(struct walk *walk, TSNode parent, struct context context);

static void visit_type(struct walk *walk, TSNode node, struct context context)
{
	if (walk->conventions->has_preprocessor && !node_len(node_field(node, "body")))
		return;
	const struct definition *type = add(walk, node, DEFINITION_TYPE, &context);
	const char *owner = type ? type->name : copy_text(walk, node_field(node, "name"));
	visit_children(walk, node,
		       (struct context){.owner = owner,
					.nested = context.nested,
					.inherits = !type || type->inherits,
					.in_interface = node_is(node, "interface_declaration")});
}

static struct context enter_namespace(struct walk *walk, TSNode node, struct context context)
{
	if (node_is(node, "impl_item"))
		return (struct context){
			.owner = copy_text(walk, base_type(node_field(node, "type"))),
			.nested = context.nested || context.decorated,
			.inherits = node_len(node_field(node, "trait"))};
	context.is_static = node_is_any(node, "singleton_class companion_object");
	return context;
}

static void visit(struct walk *walk, TSNode node, struct context context)
{
	const char *type = node_type(node);
	bool is_function = words_contain(walk->conventions->defines.functions, type);
	if (is_function && add(walk, node, DEFINITION_FUNCTION, &context))
		return;
	if (words_contain(walk->conventions->defines.types, type)) {
		visit_type(walk, node, context);
		return;
	}
	if (words_contain(walk->conventions->defines.values, type) && !context.nested &&
	    !node_is_any(node_field(node, "value"), walk->conventions->defines.functions)) {
		add(walk, node, DEFINITION_VALUE, &context);
		context.nested = true;
	}
	if (words_contain(walk->conventions->defines.namespaces, type))
		context = enter_namespace(walk, node, context);
	else
		context.nested |= !words_contain(walk->conventions->defines.transparent, type);

	bool holds_modifiers =
		words_contain("export_statement lexical_declaration variable_declaration "
			      "variable_declarator public_field_definition field_definition "
			      "declaration field_declaration pointer_declarator",
			      type);
	if (!holds_modifiers || !context.statement)
		context.statement = holds_modifiers ? node_start(walk->syntax, node) : NULL;
	context.decorated = false;
	visit_children(walk, node, context);
}

static void visit_children(struct walk *walk, TSNode parent, struct context context)
{
	struct context next = context;
	node_each (child, parent) {
		if (node_is(child.node, "decorator") || node_is(child.node, "attribute_item")) {
			next.decorated |= !is_inert(walk, child.node);
			next.is_static |= node_text_is(walk->syntax, child.node, "@staticmethod");
			continue;
		}
		if (ts_node_named_child_count(child.node))
			visit(walk, child.node, next);
		else if (walk->conventions->privacy == PRIVATE_BY_SECTION &&
			 node_is(child.node, "identifier"))
			context.private_section = node_text_is(walk->syntax, child.node, "private");
		next = context;
	}
}

static int by_name(const void *left, const void *right)
{
	const struct definition *a = *(const struct definition *const *)left,
				*b = *(const struct definition *const *)right;
	int order = strcmp(a->name, b->name);
	order = order ? order : !b->owner - !a->owner;
	order = order || !a->owner ? order : strcmp(a->owner, b->owner);
	return order ? order : (a->name_at > b->name_at) - (a->name_at < b->name_at);
}

static void prepare_searches(struct index *index, struct outline *outline)
{
	const char *reached = NULL;
	vec_each (definition, outline) {
		vec_push(&outline->by_name, definition);
		if (definition->kind != DEFINITION_FUNCTION ||
		    (reached && definition->end <= reached))
			continue;
		vec_push(&outline->functions, definition);
		reached = definition->end;
	}
	vec_sort(&outline->by_name, by_name);
	index_adopt(index, &outline->by_name);
	index_adopt(index, &outline->functions);
}

static struct outline outline_of(struct index *index, const struct syntax *syntax)
{
	struct walk walk = {.index = index, .syntax = syntax};
	if (syntax) {
		walk.conventions = syntax->language->conventions;
		walk.outline.complete = !ts_node_has_error(syntax->root);
		visit_children(&walk, syntax->root, (struct context){0});
	}
	index_adopt(index, &walk.outline);
	prepare_searches(index, &walk.outline);
	return walk.outline;
}

/* Keeps the bodies that the parser found within sound functions. False if that is not all. */
static bool keep_confirmed(bodies *omitted, const struct outline *outline)
{
	size_t count = omitted->len;
	omitted->len = 0;
	for (const struct body *body = omitted->items; body < omitted->items + count; body++) {
		const struct definition *function = outline_function_at(outline, body->first->text);
		if (function && !function->damaged && function->end > body->end[-1].text)
			omitted->items[omitted->len++] = *body;
	}
	return omitted->len == count;
}

/* What a named function holds is not listed, so it need not be parsed. */
static struct outline read_outline(struct source *source)
{
	const int attempts = 2;
	auto_vec bodies omitted = {0};
	if (!source_holder(source)->parsed)
		bodies_find(source, BODIES_NAMED, &omitted);
	for (int i = 0; omitted.len && i < attempts; i++) {
		auto_syntax struct syntax *abridged = bodies_parse_without(source, &omitted);
		struct outline outline = outline_of(source->view->index, abridged);
		if (keep_confirmed(&omitted, &outline))
			return outline;
	}
	return outline_of(source->view->index, source_syntax(source));
}

const struct outline *source_outline(struct source *source)
{
	static const struct outline empty;
	if (!source || source->outline)
		return source ? source->outline : &empty;
	struct outline outline = read_outline(source);
	source_drop_syntax(source);
	source->outline = arena_alloc(&source->view->index->arena, sizeof(outline));
	*source->outline = outline;
	return source->outline;
}

const struct definition *outline_find(const struct outline *outline, const char *owner,
				      const char *name, const struct definition *previous)
{
	const struct definition first = {.name = name, .owner = owner};
	const struct definition *sought = previous ? previous : &first;
	size_t low = 0, high = outline->by_name.len;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (by_name(&outline->by_name.items[middle], &sought) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	const struct definition *next =
		low < outline->by_name.len ? outline->by_name.items[low] : NULL;
	return next && text_equal(next->name, name) && text_equal(next->owner, owner) ? next : NULL;
}

const struct definition *outline_function_from(const struct outline *outline, const char *place)
{
	size_t low = 0, high = outline->functions.len;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (outline->functions.items[middle]->end <= place)
			low = middle + 1;
		else
			high = middle;
	}
	return low < outline->functions.len ? outline->functions.items[low] : NULL;
}

const struct definition *outline_function_at(const struct outline *outline, const char *place)
{
	const struct definition *function = outline_function_from(outline, place);
	return function && function->start <= place ? function : NULL;
}

const char *definition_title(struct index *index, const struct definition *definition)
{
	if (!definition->owner || !*definition->owner)
		return definition->name;
	return arena_format(&index->arena, "%s.%s", definition->owner, definition->name);
}

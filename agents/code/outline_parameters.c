#include "agents/code/outline.h"

static const char optional_types[] =
	"default_parameter typed_default_parameter assignment_pattern optional_parameter "
	"optional_parameter_declaration block_parameter";
static const char variadic_types[] =
	"list_splat_pattern dictionary_splat_pattern keyword_separator rest_pattern "
	"variadic_parameter_declaration spread_parameter variadic_parameter splat_parameter "
	"hash_splat_parameter forward_parameter";

static TSNode parameter_list(const struct conventions *conventions, TSNode function)
{
	for (TSNode node = function; node_len(node); node = node_field(node, "declarator"))
		if (node_len(node_field(node, "parameters")))
			return node_field(node, "parameters");
	return node_child_of_type(function, conventions->defines.parameters);
}

static TSNode parameter_name(TSNode parameter)
{
	static const char *const fields[] = {"pattern", "left"};
	TSNode name = syntax_name_of(parameter);
	for (size_t i = 0; !node_len(name) && i < COUNT_OF(fields); i++)
		name = node_field(parameter, fields[i]);
	if (!node_len(name) && node_is(parameter, "typed_parameter"))
		name = ts_node_named_child(parameter, 0);
	return node_is(parameter, "identifier") ? parameter : name;
}

static void add(struct definition *definition, struct parameter parameter)
{
	vec_push(&definition->parameters, parameter);
	definition->required += parameter.required;
}

/* Where a parameter's modifiers and its default stand beside it. */
static void read_flat_list(struct index *index, const struct syntax *syntax, TSNode list,
			   struct definition *definition)
{
	bool variadic = false;
	node_each (child, list) {
		TSNode item = child.node, name = ts_node_named_child(item, 0);
		const char *start = node_start(syntax, item), *after = start + node_len(item);
		if (node_is(item, syntax->language->conventions->defines.parameter))
			add(definition,
			    (struct parameter){
				    .name = arena_copy(&index->arena, node_start(syntax, name),
						       node_len(name)),
				    .required = !variadic && after[strspn(after, " \t\r\n")] != '=',
				    .variadic = variadic});
		variadic = node_is(item, "parameter_modifiers") &&
			   find_word(start, node_len(item), "vararg");
	}
	index_adopt(index, &definition->parameters);
}

/* The same language's constructor, where they stand inside it. */
static void read_primary_list(struct index *index, const struct syntax *syntax, TSNode list,
			      struct definition *definition)
{
	node_each (child, list) {
		TSNode name = node_child_of_type(child.node, "identifier");
		if (!node_len(name))
			continue;
		const char *start = node_start(syntax, child.node);
		bool variadic =
			     find_word(start, (size_t)(node_start(syntax, name) - start), "vararg"),
		     defaulted = false;
		for (TSNode at = name; !ts_node_is_null(at); at = ts_node_next_sibling(at))
			defaulted |= node_is(at, "=");
		add(definition,
		    (struct parameter){.name = arena_copy(&index->arena, node_start(syntax, name),
							  node_len(name)),
				       .required = !variadic && !defaulted,
				       .variadic = variadic});
	}
	index_adopt(index, &definition->parameters);
}

void definition_read_parameters(struct index *index, const struct syntax *syntax, TSNode node,
				struct definition *definition)
{
	const struct conventions *conventions = syntax->language->conventions;
	bool receiver_comes_first = conventions->receiver == RECEIVER_FIRST_PARAMETER &&
				    definition->owner && !definition->is_static;
	bool after_splat = false;
	definition->is_static |=
		conventions->receiver == RECEIVER_SELF_PARAMETER && definition->owner;
	/* An arrow function's single parameter needs no brackets. */
	if (node_len(node_field(node, "parameter")))
		add(definition, (struct parameter){.name = "", .required = true});

	TSNode list = definition->has_primary
			      ? node_child_of_type(node, conventions->defines.primary)
			      : parameter_list(conventions, node);
	if (conventions->defines.parameter && definition->has_primary) {
		read_primary_list(index, syntax, node_child_of_type(list, "class_parameters"),
				  definition);
		return;
	}
	if (conventions->defines.parameter) {
		read_flat_list(index, syntax, list, definition);
		return;
	}
	node_each (child, list) {
		TSNode item = child.node, name = parameter_name(item);
		bool is_receiver = receiver_comes_first || node_is(item, "self_parameter") ||
				   node_is(name, "this") || node_is(name, "self");
		receiver_comes_first = false;
		definition->is_static &= !is_receiver;
		if (is_receiver ||
		    node_is_any(item, "positional_separator attribute_item receiver_parameter") ||
		    node_text_is(syntax, item, "void"))
			continue;
		/* A list may hold the type and the name of its last parameter as they are. */
		if (ts_node_eq(item, node_field(list, "type")))
			continue;
		bool variadic = ts_node_eq(item, node_field(list, "name")) ||
				node_is_any(item, variadic_types) ||
				node_is_any(name, variadic_types);
		bool defaulted = node_is_any(item, optional_types) ||
				 (node_len(name) && node_is(ts_node_next_sibling(name), "=")) ||
				 node_len(node_field(item, "value")) ||
				 node_len(node_field(item, "default_value"));
		struct parameter parameter = {
			.name = arena_copy(&index->arena, node_start(syntax, name), node_len(name)),
			.required = !variadic && !defaulted,
			.variadic = variadic && !node_is(item, "keyword_separator"),
			.keyword_only =
				(after_splat && text_equal(conventions->keyword_sign, "=")) ||
				node_is(item, "keyword_parameter"),
		};
		after_splat |= variadic;
		add(definition, parameter);
		/* Go's `a, b int`. */
		for (uint32_t i = 2;
		     conventions->types_follow_names && i < ts_node_named_child_count(item); i++)
			add(definition, (struct parameter){.name = "", .required = true});
	}
	index_adopt(index, &definition->parameters);
}

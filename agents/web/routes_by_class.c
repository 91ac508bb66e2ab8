/* Routes that definitions declare: decorated functions, controllers and their filters. */
#include "agents/web/reader.h"

static bool takes_request(struct reader *reader, const struct form *function, const char *name)
{
	form_each_item (parameter, form_parameters(function)) {
		if (parameter->flags & FORM_SELF)
			continue;
		return (terms_of_form(reader->source, form_target(parameter)) |
			terms_of_form(reader->source, form_type(parameter))) &
			       TERM_REQUEST_PARAMETERS &&
		       !map_get(&reader->called, name);
	}
	return false;
}

/* FastAPI's `user = Depends(signed_in)`. */
static bool add_dependency(const struct form *form, void *context)
{
	struct route *route = context;
	bool is_list =
		form->kind == FORM_CALL && terms_of_form(route->source, form) & TERM_GUARD_LISTS;
	if (is_list)
		guards_add_declared(&route->guards, route->source, form, false);
	return !is_list;
}

static void add_parameter_guards(struct route *route)
{
	form_each_item (parameter, form_parameters(route->function)) {
		form_walk(parameter, add_dependency, route);
		if (terms_of_form(route->source, form_type(parameter)) & TERM_CURRENT_USER)
			guards_add_declared(&route->guards, route->source, form_type(parameter),
					    false);
	}
}

/* "POST" for `[HttpPost]`. */
static const char *prefixed_method(const struct form *decorator)
{
	const char *name = final_name(decorator);
	return text_starts_with(name, "Http") ? method_named_by(name + strlen("Http")) : NULL;
}

void reader_read_function(struct reader *reader, const struct form *function, const char *name,
			  bool is_private)
{
	struct source *source = reader->source;
	struct route route = {.kind = ROUTE_HELPER,
			      .source = source,
			      .at = function,
			      .function = function,
			      .name = name};
	const char *router = NULL;
	form_each_item (decorator, form_decorators(function)) {
		unsigned terms = terms_of_form(source, decorator);
		is_private |= (terms & TERM_NOT_ACTIONS) != 0;
		if (!(terms & TERM_ROUTE_DECORATORS)) {
			guards_add_declared(&route.guards, source, decorator, false);
			continue;
		}
		for (size_t i = 0; terms & TERM_WRAPPING_DECORATORS && route.kind == ROUTE_HELPER &&
				   i < route.guards.len;
		     i++)
			route.guards.items[i].is_idle = guard_limits_access(&route.guards.items[i]);
		route.at = route.kind == ROUTE_HELPER ? decorator : route.at;
		route.kind = ROUTE_DECLARED;
		route.path = route.path ? route.path : call_path(decorator);
		route.method = call_method(decorator) ?: prefixed_method(decorator) ?: route.method;
		router = call_router(decorator);
		form_walk(decorator, add_dependency, &route);
	}
	bool may_be_served = !is_private && *name != '_' && *name != '#' &&
			     !(terms_of(source, name) & TERM_NOT_ACTIONS);
	if (route.kind == ROUTE_HELPER && may_be_served &&
	    (reader->in_controller ? !map_get(&reader->called, name)
				   : takes_request(reader, function, name))) {
		route.kind = ROUTE_HANDLER;
		route.method = reader->class && strlen(name) <= strlen("delete")
				       ? method_named_by(name)
				       : NULL;
		route.method = text_starts_with(name, "On") ? method_named_by(name + strlen("On"))
							    : route.method;
	}
	if (route_is_served(&route))
		add_parameter_guards(&route);
	reader_add_route(reader, route, router);
}

/* `before_action :guard, only: [...]`, also as `$this->middleware("guard")->only(...)`. */
static void read_filter(struct reader *reader, const struct form *call)
{
	struct shared model = {0};
	if (call->kind == FORM_CALL && final_name(call) &&
	    words_contain("only except", final_name(call))) {
		*(final_name(call) == NAME("only") ? &model.only : &model.except) = call;
		call = form_object(form_callee(call));
	}
	unsigned terms = terms_of_form(reader->source, call);
	if (call->kind == FORM_CALL) {
		model.only = model.only ? model.only : call_option(call, "only");
		model.except = model.except ? model.except : call_option(call, "except");
	}
	model.skips = terms & TERM_FILTER_SKIPS;
	if (terms & (TERM_FILTERS | TERM_FILTER_SKIPS)) {
		form_each_item (argument, call)
			if (argument->kind != FORM_PAIR)
				reader_share(reader, argument, model);
	} else if (call->kind != FORM_TEXT &&
		   terms & (TERM_CHECKS | TERM_CSRF_GUARDS | TERM_CSRF_EXEMPTIONS)) {
		reader_share(reader, call, model);
	}
}

static void read_class_guards(struct reader *reader, const struct form *class)
{
	reader_share(reader, form_decorators(class), (struct shared){0});
	reader_share(reader, form_bases(class), (struct shared){0});
	form_each_item (member, form_body(class)) {
		read_filter(reader, member);
		if (member->kind == FORM_ASSIGN &&
		    terms_of_form(reader->source, form_target(member)) & TERM_GUARD_LISTS)
			reader_share(reader, form_value(member), (struct shared){0});
		if (member->kind != FORM_FUNCTION ||
		    !(terms_of(reader->source, member->name) & TERM_HOOKS))
			continue;
		reader_share(reader, form_decorators(member), (struct shared){0});
		reader_share(reader, member, (struct shared){0});
		form_each_item (statement, form_body(member))
			if (statement->kind == FORM_CALL &&
			    !(terms_of_form(reader->source, statement) & TERM_CHECKS))
				read_filter(reader, statement);
	}
}

void reader_read_class(struct reader *reader, const struct form *class)
{
	const struct form *outer_class = reader->class;
	bool outer_controller = reader->in_controller, is_private = false;
	size_t outer = reader->shared.len, first = reader->routes->all.len;
	reader->class = class;
	reader->in_controller = terms_of(reader->source, class->name) & TERM_CONTROLLERS ||
				find_term(reader->source, form_bases(class), TERM_CONTROLLERS);
	read_class_guards(reader, class);
	form_each_item (member, form_body(class)) {
		is_private |= member->kind == FORM_NAME &&
			      words_contain("private protected", member->name);
		if (member->kind == FORM_FUNCTION && member->name) {
			const char *written = reader->source->code + member->start;
			bool is_hidden =
				source_does(reader->source)->members_start_private &&
				(member->flags & (FORM_PUBLIC | FORM_STATIC | FORM_ACCESSOR)) !=
					FORM_PUBLIC;
			reader_read_function(reader, member, member->name,
					     is_private || is_hidden ||
						     text_starts_with(written, "private ") ||
						     text_starts_with(written, "protected "));
			if (!reader->in_controller)
				reader_read_scope(reader, member, member->name);
		} else {
			reader_read(reader, member);
		}
	}
	bool serves = reader->in_controller;
	for (size_t i = first; i < reader->routes->all.len; i++)
		serves |= route_is_served(&reader->routes->all.items[i]);
	if (serves)
		reader_add_route(
			reader,
			(struct route){.kind = ROUTE_MOUNT, .at = class, .name = class->name},
			NULL);
	reader->shared.len = outer;
	reader->class = outer_class;
	reader->in_controller = outer_controller;
}

/* Flask's `@admin.before_request` counts wherever it stands. */
void reader_read_hooks(struct reader *reader, const struct form *block)
{
	form_each_item (function, block)
		form_each_item (decorator, form_decorators(function)) {
			if (!(terms_of_form(reader->source, decorator) & TERM_HOOKS))
				continue;
			struct shared model = {.router = final_name(form_object(decorator))};
			reader_share(reader, function, model);
			reader_share(reader, form_decorators(function), model);
		}
}

/* A view that its framework writes from a model's name, and that nothing narrows to one owner. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

#define SHOWING "DetailView RetrieveAPIView ReadOnlyModelViewSet"
#define CHANGING                                                                                 \
	"UpdateView DeleteView ModelViewSet UpdateAPIView DestroyAPIView RetrieveUpdateAPIView " \
	"RetrieveDestroyAPIView RetrieveUpdateDestroyAPIView"

struct generic {
	const char *model;
	bool changes, shows, signs_in, is_open;
};

static bool read_permissions(const struct form *list, struct generic *view)
{
	form_each_item (item, list) {
		const char *name = final_name(item) ?: "";
		view->signs_in |= words_contain("IsAuthenticated IsAuthenticatedOrReadOnly", name);
		view->is_open |= name == NAME("AllowAny");
	}
	return list->count == 1 && (view->signs_in || view->is_open);
}

/* False if it has a base, a method or a setting that may narrow it. */
static bool read_view(const struct form *class, struct generic *view)
{
	form_each_item (base, form_bases(class)) {
		const char *name = final_name(base) ?: "";
		view->changes |= words_contain(CHANGING, name);
		view->shows |= words_contain(SHOWING, name);
		view->signs_in |= name == NAME("LoginRequiredMixin");
		if (!words_contain(SHOWING " " CHANGING " LoginRequiredMixin", name))
			return false;
	}
	form_each_item (member, form_body(class)) {
		const char *name = member->kind == FORM_FUNCTION ? member->name
								 : final_name(form_target(member));
		const struct form *value = form_value(member);
		if (member->kind == FORM_FUNCTION
			    ? !words_contain("perform_create get_success_url get_serializer_class",
					     name)
		    : name == NAME("permission_classes") ? !read_permissions(value, view)
							 : name == NAME("filter_backends"))
			return false;
		if (name == NAME("queryset") && final_name(value) == NAME("all"))
			view->model = final_name(form_object(form_object(form_callee(value))));
		else if (name == NAME("queryset"))
			return false;
		else if (name == NAME("model"))
			view->model = final_name(value);
	}
	return view->model && !form_decorators(class)->count && (view->changes || view->shows);
}

static void check_view(struct comparison *file, const struct route *mount)
{
	struct generic view = {0};
	if (!read_view(mount->at, &view) || !(view.signs_in || view.is_open) ||
	    (!view.changes && (view.is_open || model_is_shown(view.model))))
		return;
	bool is_account = view.model == NAME("User");
	struct definition model =
		is_account ? (struct definition){0} : find_model(mount->source, view.model);
	const struct form *field = model.form ? owner_field(form_body(model.form)) : NULL;
	if (is_account ? !view.changes : !field)
		return;
	struct finding finding = access_finding(RULE_AUTHORIZATION, mount, view.model);
	finding.severity = SEVERITY_MEDIUM;
	finding.cwe = view.is_open ? finding.cwe : CWE_USER_CONTROLLED_KEY;
	finding.message = xformat(
		"`%s` lets %s %s any record of `%s` by its id, although each is one user's.",
		mount->name, view.is_open ? "anyone" : "any user who has signed in",
		view.changes ? "change" : "read", view.model);
	free(finding.fix);
	finding.fix =
		xstrdup("Give the view a `get_queryset` that keeps to the current user's records.");
	if (field)
		finding_add_evidence(&finding, model.source->path, field->line,
				     "The owner is declared here");
	access_send(file, mount, &finding);
}

void check_generic_views(struct comparison *file)
{
	vec_each (mount, &file->head.all) {
		const struct route *before = file->before[position_of(file, mount)];
		if (mount->kind == ROUTE_MOUNT && mount->at->kind == FORM_CLASS &&
		    !file->reported[position_of(file, mount)] &&
		    !(before && before->at->kind == FORM_CLASS &&
		      read_view(before->at, &(struct generic){0})))
			check_view(file, mount);
	}
}

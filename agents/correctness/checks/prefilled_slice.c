/* `make([]T, n)` that is then only appended to, so that it starts with n empty values. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

static void visit(struct inspection *in, const struct form *assignment)
{
	const struct form *made = form_value(assignment);
	const struct variable *variable = local_variable(in, form_target(assignment));
	auto_vec form_list reads = {0};
	if (!in->does->returns_status_last || !variable || !call_fits("make:2", made) ||
	    !text_starts_with(in->source->code + made->start, "make([]") ||
	    !call_fits(pitfalls_of(in)->size_calls, made->kids[2]) ||
	    !variable_reads(in, variable, &reads) || !reads.len)
		return;
	const struct form *call = parent_of(in, reads.items[0]), *loop = call;
	while (exists(loop) && loop->kind != FORM_EACH)
		loop = parent_of(in, loop);
	if (!call_fits("append", call) || call->kids[1] != reads.items[0] ||
	    variable->sites->form != assignment || !variable->sites->next ||
	    variable->sites->next->form != parent_of(in, call) ||
	    !same_code(in, form_collection(loop), made->kids[2]->kids[1]) ||
	    source_is_test(in->source))
		return;
	struct finding *found = bug(in, "correctness/wrong-arguments", made, variable->name,
				    "`%s` is made with this length and then appended to, so it "
				    "starts with empty values.",
				    variable->name);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, call, "it is appended to here");
	bug_suggest(in, found, made->kids[2]->start, made->kids[2]->start, "0, ");
}

const struct check check_prefilled_slice = {.kinds = KIND(FORM_ASSIGN), .visit = visit};

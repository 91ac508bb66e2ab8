#include "agents/code/templates.h"

#include "agents/ecosystem/ecosystem.h"
#include "agents/job/words.h"

#define VIEW_FOLDERS "views view Views View templates template Templates Template tpl"
#define MAX_NAME_BYTES 200

static struct source *page_of(struct source *source, const struct template_reading *reading)
{
	struct source *page = arena_alloc(reading->arena, sizeof(*page));
	*page = (struct source){.view = source->view,
				.file = source->file,
				.path = source->path,
				.language = reading->renderer,
				.language_known = true,
				.text = (char *)reading->text,
				.form = reading->page,
				.code = reading->text};
	return page;
}

const struct template_file *source_template(struct source *source)
{
	if (!source || !file_is_text(source->file) || !template_is_possible(source->path))
		return NULL;
	struct index *index = source->view->index;
	auto_free char *key = xformat("template:%s", source->path);
	struct template_file *template = map_get(&source->view->memo, key);
	if (!template) {
		template = arena_alloc(&index->arena, sizeof(*template));
		struct template_reading *reading = &template->reading;
		*reading = template_read(&index->arena, source->path, source_text(source),
					 source_size(source));
		index_adopt(index, &reading->in_code);
		index_adopt(index, &reading->in_page);
		template->page = reading->page ? page_of(source, reading) : NULL;
		if (reading->problem && source->view->tree == TREE_HEAD && source_change(source))
			job_skip(index->job, source->path, false, reading->problem);
		map_put(&source->view->memo, key, template);
	}
	return template->page || template->reading.code || template->reading.in_code.len ? template
											 : NULL;
}

const struct template_output *source_output_at(struct source *source, const struct form *form)
{
	const struct template_file *template = source_template(source);
	return !template ? NULL
			 : template_output_at(source == template->page ? &template->reading.in_page
								       : &template->reading.in_code,
					      form->start);
}

/* Of the files whose paths end so, the nearest. */
static struct source *nearest(struct source *from, const char *suffix, bool is_named_in_full)
{
	struct source *best = NULL;
	for (const struct source_link *link = view_named(from->view, path_name(suffix)); link;
	     link = link->next) {
		const char *path = link->source->path;
		bool is_view = is_named_in_full || template_is_known(path) ||
			       path_folder_among(path, VIEW_FOLDERS);
		if (!is_view || !path_has_suffix(path, suffix))
			continue;
		size_t shared = path_shared_depth(path, from->path),
		       best_shared = best ? path_shared_depth(best->path, from->path) : 0;
		if (!best || shared > best_shared ||
		    (shared == best_shared && strlen(path) < strlen(best->path)))
			best = link->source;
	}
	return best;
}

static struct source *with_extension(struct source *from, const char *name)
{
	const char *cursor = TEMPLATE_ENDINGS, *extension = NULL, *base = path_name(name);
	struct source *found = NULL;
	for (size_t len; !found && (len = words_next(&cursor, &extension));) {
		auto_free char *whole = xformat("%s%.*s", name, (int)len, extension);
		auto_free char *partial =
			xformat("%.*s_%s%.*s", (int)(base - name), name, base, (int)len, extension);
		found = nearest(from, whole, false) ?: nearest(from, partial, false);
	}
	return found;
}

static const struct layout *views_layout(struct source *source)
{
	const struct language *language = source_code_language(source);
	return language ? ecosystem_of(language->family)->layout : source_layout(NULL);
}

struct source *template_by_name(struct source *from, const char *name)
{
	name += strspn(name, "./");
	if (*name == '@' && strchr(name, '/'))
		name = strchr(name, '/') + 1;
	if (!*name || strlen(name) > MAX_NAME_BYTES || strpbrk(name, " <\n"))
		return NULL;
	if (views_layout(from)->views.find)
		return views_layout(from)->views.find(from, name);
	if (template_is_possible(name))
		return nearest(from, name, true);
	auto_free char *path = xstrdup(name);
	for (char *dot = path; (dot = strchr(dot, '.'));)
		*dot = '/';
	return template_of_action(from, path) ?: with_extension(from, path);
}

struct source *template_of_action(struct source *controller, const char *action)
{
	const char *suffix = source_layout(controller)->views.controller_suffix;
	size_t start = path_folder_among(controller->path, "controllers");
	if (!start || !suffix || !text_ends_with(controller->path, suffix))
		return NULL;
	const char *own = controller->path + start + (controller->path[start] == '/');
	auto_free char *name =
		xformat("views/%.*s/%s", (int)(strlen(own) - strlen(suffix)), own, action);
	return with_extension(controller, name);
}

struct source *template_controller(struct source *template)
{
	if (views_layout(template)->views.renderer_of)
		return views_layout(template)->views.renderer_of(template);
	const char *views = strstr(template->path, "app/views/");
	const char *own = views ? views + strlen("app/views/") : "", *end = strrchr(own, '/');
	struct source *found = NULL;
	for (enum family family = 0; end && !found && family < FAMILY_COUNT; family++) {
		const char *suffix = ecosystem_of(family)->layout->views.controller_suffix;
		if (suffix)
			found = view_findf(template->view, "%.*sapp/controllers/%.*s%s",
					   (int)(views - template->path), template->path,
					   (int)(end - own), own, suffix);
	}
	return found;
}

struct source *template_of_mapper(struct source *interface)
{
	const char *stem = source_stem(interface);
	auto_free char *own = xformat("%s.xml", stem);
	auto_free char *other = xformat(
		"%.*sMapper.xml", (int)strlen(stem) - (text_ends_with(stem, "Dao") ? 3 : 0), stem);
	struct source *mapper = nearest(interface, own, true) ?: nearest(interface, other, true);
	const struct template_file *template = source_template(mapper);
	return template && template->reading.is_sql ? mapper : NULL;
}

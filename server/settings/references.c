#include "server/settings/references.h"

#include "base/text.h"
#include "vault/vault.h"

void settings_references(strings *references, const json_t *settings)
{
	const char *text = json_string_value(settings), *key;
	json_t *member;
	if (text && text_starts_with(text, VAULT_REFERENCE_PREFIX) &&
	    !strings_contain(references, text))
		strings_add(references, text);
	json_each (item, settings)
		settings_references(references, item);
	json_object_foreach ((json_t *)settings, key, member)
		settings_references(references, member);
}

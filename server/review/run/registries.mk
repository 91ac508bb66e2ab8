$(call embed,server,known_registries,server/review/run/registries.json)

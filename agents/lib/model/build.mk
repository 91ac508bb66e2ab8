$(call embed,agents,model_prompts,$(call files,agents/lib/model/prompts,*.*))

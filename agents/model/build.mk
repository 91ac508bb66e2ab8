$(call embed,agents,model_prompts,$(call files,agents/model/prompts,*.*))

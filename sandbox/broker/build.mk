$(call embed,sandbox,model_request_shapes,sandbox/broker/model_requests.json)

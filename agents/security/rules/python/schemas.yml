title: Pydantic, marshmallow, and Django's forms and serializers
languages: [python]

sources:
  # Where a form or a serializer was given its data is out of sight.
  - {value: ["{Form,ModelForm}.cleaned_data", "{Serializer,ModelSerializer}.validated_data"], text: true, severity: high}
  - {value: "*.{cleaned_data,validated_data}", unless: {argument: receiver, is: ["<request>", "<object>"]}, text: true, severity: medium}

handlers:
  - {method: "{Serializer,ModelSerializer}.create", parameters: [data], text: true}
  - {method: "{Serializer,ModelSerializer}.update", parameters: [none, data], text: true}
  - {decorator: "*.{use_args,use_kwargs}", mentions: [webargs, flask_apispec], except: [request], text: true}

guards:
  - decorator: ["fields.{Int,Integer,Float,Decimal,Bool,Boolean,UUID,Date,DateTime,Enum,IP,IPv4,IPv6}",
                "{forms,serializers}.{Integer,Float,Decimal,Boolean,UUID,Date,DateTime,Slug,Choice,TypedChoice,MultipleChoice,ModelChoice,*IPAddress,PrimaryKeyRelated}Field"]
  - {decorator: "fields.{Str,String}", when: {argument: validate, is: OneOf}}
  - {decorator: "{forms,serializers}.RegexField", test: pattern, other: [0, regex]}

propagators:
  - {call: ["Schema.{load,loads}", "BaseModel.{model_validate,model_validate_json,parse_obj,parse_raw}"], does: validate, argument: 0, other: receiver}
  - {value: "*.{cleaned_data,validated_data}", does: validate}

examples:
  - failing: |
      import os
      from django import forms
      from flask import request
      from marshmallow import Schema, fields, validate
      from pydantic import BaseModel
      class Job(Schema):
          count = fields.Int()
          kind = fields.Str(validate=validate.OneOf(["a"]))
          name = fields.Str()
      class Task(BaseModel):
          count: int
          name: str
      class Search(forms.Form):
          count = forms.IntegerField()
          name = forms.CharField()
      def run():
          job, task, form = Job().load(request.json), Task.model_validate(request.json), Search(request.form)
          os.system(f"ls {job['count']} {job['kind']} {task.count} {form.cleaned_data['count']}")
          os.system("ls " + job["name"])  # finding: command-injection
          os.system("ls " + task.name)  # finding: command-injection
          os.system("ls " + form.cleaned_data["name"])  # finding: command-injection

title: Bugs
consults_model_when_named: true
answers_questions: true

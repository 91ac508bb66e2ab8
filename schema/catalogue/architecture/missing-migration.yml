title: Missing or unsafe migration
severity: medium
finds: A model that changes with no migration, an edit to a merged migration, two that share a parent, or one that drops what code still uses.
why: The code and the database disagree once the change is deployed.
fix: Write a new migration for the change, after the latest one.
notes: |
  Add a field to a Django model with no migration, and the finding stands at the field. A project
  with no migrations gets no finding. It knows Django, Alembic, Rails, Prisma and Entity
  Framework, and reports:

  - a column that is added or removed, and that no migration names. In Django a named index or
    constraint counts too. Rails is read from `db/schema.rb`, and Entity Framework's new
    properties are compared with the model snapshot;
  - a change of type, length, uniqueness or nullability, in Django, Alembic and Prisma;
  - a new `belongs_to`, `validates` or `enum` with no column, in Rails;
  - a migration that drops or renames what a model keeps, or what code reads as `order.column`,
    in all but Entity Framework;
  - an edit to the operations of a merged migration;
  - two Django or Alembic migrations that follow one parent, also when the target branch gained
    the other, and two Rails migrations with one version.
fails:
  base: &base
    shop/migrations/0001_initial.py: |
      from django.db import migrations

      class Migration(migrations.Migration):
          dependencies = []
    shop/models.py: |
      from django.db import models

      class Order(models.Model):
          total = models.IntegerField()
  head:
    shop/models.py: &model |
      from django.db import models

      class Order(models.Model):
          total = models.IntegerField()
          note = models.TextField()
passes:
  base: *base
  head:
    shop/models.py: *model
    shop/migrations/0002_note.py: |
      from django.db import migrations, models

      class Migration(migrations.Migration):
          dependencies = [("shop", "0001_initial")]
          operations = [migrations.AddField("order", "note", models.TextField())]

from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("decks", "0002_deck_course"),
        ("study", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="event",
            name="event_by_item",
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["card", "user", "skill", "action"], name="event_by_item"),
        ),
    ]

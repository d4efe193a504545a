from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from engine.pages.visitors import GUEST_PREFIX
from flashcards.courses.models import INVITED_PREFIX

admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin[User]):
    """People with accounts. Guests and invitations are nameless, and would swamp the list."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        accounts = super().get_queryset(request).exclude(username__startswith=GUEST_PREFIX)
        return accounts.exclude(username__startswith=INVITED_PREFIX)

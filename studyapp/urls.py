"""Every address of the site, by the package that serves it."""

from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("flashcards.study.urls")),
    path("", include("flashcards.decks.urls")),
    path("", include("engine.pages.urls")),
    path("accounts/", include("studyapp.accounts.urls")),
    path("admin/", admin.site.urls),
]

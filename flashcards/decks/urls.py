from django.urls import path

from flashcards.decks import views

app_name = "decks"
urlpatterns = [
    path("decks/", views.index, name="index"),
    path("decks/<slug:slug>/", views.deck, name="deck"),
    path("cards/<slug:slug>/", views.card, name="card"),
]

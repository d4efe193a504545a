from django.urls import path

from flashcards.courses.staff import course

app_name = "courses"
urlpatterns = [
    path("admin/course/<slug:slug>/", course.home, name="home"),
]

from tests.study.conftest import cards, learner

__all__ = ["cards", "learner"]

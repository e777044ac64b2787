"""The books that the library owns."""

from dataclasses import dataclass

from .isbn import is_valid_isbn


@dataclass(frozen=True)
class Book:
    isbn: str
    title: str
    author: str
    copies: int = 1


class Catalog:
    def __init__(self) -> None:
        self._books: dict[str, Book] = {}

    def add(self, book: Book) -> None:
        if not is_valid_isbn(book.isbn):
            raise ValueError(f"{book.isbn} is not an ISBN")
        self._books[book.isbn] = book

    def find(self, isbn: str) -> Book:
        return self._books[isbn]

    def search(self, words: str) -> list[Book]:
        """Return the books whose title or author holds every word, by title."""
        wanted = words.lower().split()
        found = [
            book
            for book in self._books.values()
            if all(word in f"{book.title} {book.author}".lower() for word in wanted)
        ]
        return sorted(found, key=lambda book: book.title)

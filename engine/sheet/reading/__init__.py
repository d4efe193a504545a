"""What people type: tables, vectors, labelled lists and the fields that hold them."""

"""The public classes: the plain values of the layers below, with fixes and notebook displays added."""

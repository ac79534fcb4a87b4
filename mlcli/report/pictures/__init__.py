"""Results as pictures. A report imports these modules only when a picture is asked for."""

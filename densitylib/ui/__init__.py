"""The pieces that pages are laid out from. Only this package imports Streamlit."""

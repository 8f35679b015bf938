"""From a run to what is drawn. Nothing here knows of Streamlit."""

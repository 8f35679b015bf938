"""The least that a Streamlit page can do with a sentence: the floor for any dashboard."""

import streamlit as st

st.text(st.text_input("Sentence", "ready"))

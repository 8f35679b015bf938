"""What the command tells the server. With `streamlit run`, a user may set it."""

MODEL_VARIABLE = "GLASSFORMER_MODEL"

"""The least that Streamlit can do with a control and a chart: the dashboard's yardstick."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
width = st.slider("Width", 1, 60, 30)
centre = st.selectbox("Centre", range(20))
x = np.linspace(-99, 99, 400)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.exp(-(((x - centre) / width) ** 2)))), key="chart")

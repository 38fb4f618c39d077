# For conda users, Windows and Binder. tests/test_project.py keeps it in step with pyproject.toml.
name: bayeslab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12 # Binder reads only this form, and not a lower bound
  - anywidget>=0.9.18
  - beautifulsoup4>=4.13
  - contourpy>=1.2.1
  - filelock>=3.12
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.4.4
  - latex2mathml>=3.77
  - matplotlib-base>=3.11
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.0
  - pandas>=2.2.2
  - pillow>=10.3
  - psutil>=7
  - python-calamine>=0.6.1
  - python-dateutil>=2.8.2
  - pyyaml>=6.0.1
  - scipy>=1.13
  - mpmath>=1.3
  - nbval>=0.11
  - openpyxl>=3.1
  - pytest>=8
  - pytest-xdist>=3.6.1
  - pip
  - pip:
      - --editable . # the helper; it brings slide mode, and the sandbox for marking

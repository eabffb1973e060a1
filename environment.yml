# conda env create -f environment.yml && conda activate creditstudy
name: creditstudy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - jupyterlab
  - ipykernel>=7
  - papermill>=2.7
  - nbval
  - numpy>=2.2
  - pandas>=3
  - pyarrow>=21
  - scipy>=1.15
  - scikit-learn>=1.6
  - matplotlib-base>=3.10
  - seaborn>=0.13.2
  - statsmodels
  - pytest
  - pip
  - pip:
      - -e .[test]

# The peers that pten is compared with, and the Python tools. `make conformance` installs them.
# PyTorch comes from conda-forge, because PyPI's brings gigabytes of CUDA libraries.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - numpy=2.5
  - pillow=12.3
  - pytorch-cpu=2.10
  - torchvision=0.25=cpu*
  - pip:
      - paddlepaddle==3.3.1
      - onnx==1.21.0
      - onnxruntime==1.24.4
      - opencv-python-headless==4.13.0.92
      - ml_dtypes==0.7.0
      - scikit-image==0.26.0
      - transformers==5.27.1
      - timm==1.0.32
      - matplotlib==3.11.2
      - dask==2026.11.0
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - nanobind==3.1.0
      - mypy==2.5.0
      - ruff==0.17.8
